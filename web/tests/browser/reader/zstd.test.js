import * as fs from "node:fs";
import { expect, test } from "vitest";
import { until, useWorld } from "../harness/index.js";
import { clearWire, naming, showsLine, wireOf } from "./reading.js";

const world = useWorld({ gated: true });

/** Lines of noise, which repeat at a distance that DEFLATE can't reach back over. */
const noise = Array.from({ length: 2000 }, () => `${crypto.randomUUID()}\n`).join("");
const TEXT = `first line\n${noise.repeat(20)}`;

/** Counts what the page's WebSockets receive. */
const countBytes = ({ page }) =>
  page.addInitScript(() => {
    window.received = 0;
    window.WebSocket = class extends WebSocket {
      constructor(...parameters) {
        super(...parameters);
        this.addEventListener("message", ({ data }) => (window.received += data.byteLength));
      }
    };
  });

/** Downloads the open file, checks it, and gives the share of its size that crossed the link. */
async function download(device) {
  const { page } = device;
  await page.evaluate(() => (window.received = 0));
  await device.press("File actions");
  const [saved] = await Promise.all([page.waitForEvent("download"), device.press("Download")]);
  expect(fs.readFileSync(await saved.path(), "utf8") === TEXT).toBe(true);
  return (await page.evaluate(() => window.received)) / TEXT.length;
}

test("over a distant link, a long text comes as one zstd stream, if the decoder loads", async () => {
  // The daemon saves itself the trouble on a link with a round trip under 10 ms.
  world.relay.gate.delay(8);
  const device = await naming(world, { "long.txt": TEXT }, { prepare: countBytes });
  await device.page.evaluate(() => {
    const compile = WebAssembly.compile.bind(WebAssembly);
    const allowed = new Promise((resolve) => (window.allowWasm = resolve));
    WebAssembly.compile = (bytes) => (window.compiled = allowed.then(() => compile(bytes)));
  });
  await device.tapText("long.txt");
  await showsLine(device, "first line");
  expect(await download(device)).toBeGreaterThan(0.4);

  await until(() => device.page.evaluate(() => Boolean(window.compiled)));
  await device.page.evaluate(() => (window.allowWasm(), window.compiled.then(() => {})));
  await clearWire(device);
  world.relay.gate.shut();
  world.relay.gate.open();
  await until(async () => (await wireOf(device, "hello")).some((it) => it.caps.includes("zstd")));
  // A new time of change keeps the file from coming out of the app's cache.
  world.machine.write("long.txt", TEXT);
  const share = await download(device);
  expect(share).toBeGreaterThan(0.01);
  expect(share).toBeLessThan(0.2);
});
