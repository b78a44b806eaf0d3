/** Reading QR codes as a phone's own camera would: with ZXing, and not with the app's decoder. */

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import xterm from "@xterm/headless";
import { PNG } from "pngjs";
import { prepareZXingModule, readBarcodes } from "zxing-wasm/reader";

// Unless it is given its WebAssembly, the library fetches it from a CDN.
const wasm = createRequire(import.meta.url).resolve("zxing-wasm/reader/zxing_reader.wasm");
prepareZXingModule({ overrides: { wasmBinary: readFileSync(wasm) } });

const SCALE = 4;
const HALVES = { "█": [1, 1], "▀": [1, 0], "▄": [0, 1] };

/** The pixels of terminal output on a dark theme: a cell is one module wide and two tall. */
export async function photograph(output) {
  const terminal = new xterm.Terminal({
    cols: 100,
    rows: 60,
    convertEol: true,
    allowProposedApi: true,
  });
  await new Promise((resolve) => terminal.write(output, resolve));
  const image = new PNG({ width: terminal.cols * SCALE, height: terminal.rows * 2 * SCALE });
  for (let y = 0; y < image.height; y++) {
    const line = terminal.buffer.active.getLine(Math.floor(y / SCALE / 2));
    for (let x = 0; x < image.width; x++) {
      const cell = line.getCell(Math.floor(x / SCALE));
      const inked = HALVES[cell.getChars()]?.[Math.floor(y / SCALE) % 2] ?? 0;
      const light =
        Boolean(inked) !== Boolean(cell.isInverse())
          ? cell.isFgDefault() || isLight(cell.getFgColor(), cell.isFgRGB())
          : !cell.isBgDefault() && isLight(cell.getBgColor(), cell.isBgRGB());
      image.data.writeUInt32BE(light ? 0xffffffff : 0xff, 4 * (y * image.width + x));
    }
  }
  return image;
}

/** Only dark on light, which is all that some phones read. */
export async function decode({ data, width, height }) {
  const options = { formats: ["QRCode"], tryInvert: false };
  return (await readBarcodes({ data, width, height }, options))[0]?.text;
}

function isLight(colour, rgb) {
  return rgb ? colour > 0x808080 : [7, 15, 231, 255].includes(colour);
}
