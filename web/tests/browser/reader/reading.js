/** What the reader's tests share: a session that names files, and a view of the wire. */

import { PNG } from "pngjs";
import { until } from "../harness/index.js";

export const CONTENTS = ".reader-page:not([inert]) .cm-content";

/** Notes every control message in `window.wire`. They pass through JSON on their way. */
export function spyOnWire(device) {
  return device.page.addInitScript(() => {
    const { parse, stringify } = JSON;
    const note = (message) => {
      if (typeof message?.type === "string" && message.type !== "ack") window.wire.push(message);
      return message;
    };
    window.wire = [];
    JSON.parse = (...args) => note(parse(...args));
    JSON.stringify = (value, ...args) => stringify(note(value), ...args);
  });
}

/** For `prepare`: the page takes the daemon for one that lacks a capability. */
export const forgetCapability = (name) => (device) =>
  device.page.addInitScript((name) => {
    const { parse } = JSON;
    JSON.parse = (...args) => {
      const value = parse(...args);
      if (value?.type === "welcome") value.caps = value.caps.filter((cap) => cap !== name);
      return value;
    };
  }, name);

export const wireOf = ({ page }, ...types) =>
  page.evaluate((types) => window.wire.filter(({ type }) => types.includes(type)), types);

export const clearWire = ({ page }) => page.evaluate(() => void (window.wire.length = 0));

/** Writes `files` under home, and shows a session that has printed their names. */
export async function naming(
  world,
  files,
  { options, prepare, printed = Object.keys(files) } = {},
) {
  for (const [path, content] of Object.entries(files)) {
    if (content !== null) world.machine.write(path, content);
  }
  world.machine.write(".printed", `${printed.join("\n")}\n\nready\n`);
  const device = await world.device(options);
  await spyOnWire(device);
  await prepare?.(device);
  const [id] = await Promise.all([
    world.machine.run("cat .printed; exec cat"),
    device.pair(world.machine),
  ]);
  await device.open(world.machine, id, "ready");
  return device;
}

export const topPage = ({ page }) => page.locator(".reader-page:not([inert])");

/** Waits until the editor on top has drawn `text`. */
export const reads = ({ page }, text) => page.locator(CONTENTS).filter({ hasText: text }).waitFor();

export const linesOf = ({ page }) => page.locator(`${CONTENTS} > .cm-line`).allTextContents();

/** The text of the lines that are really in view, and not just drawn. */
export function linesInView({ page }) {
  return page.locator(CONTENTS).evaluate((content) => {
    const { top, bottom } = content.parentElement.getBoundingClientRect();
    const inView = (box) => box.bottom > top + 2 && box.top < bottom - 2;
    const lines = [...content.querySelectorAll(".cm-line")];
    return lines
      .filter((line) => inView(line.getBoundingClientRect()))
      .map((line) => line.textContent);
  });
}

export const showsLine = (device, line) =>
  until(async () => (await linesInView(device)).includes(line), `"${line}" to be in view`);

/** The number that is drawn beside the row with this text. */
export function numberOf({ page }, text) {
  return page.locator(CONTENTS).evaluate((content, text) => {
    const topOf = (element) => element?.getBoundingClientRect().top;
    const top = topOf([...content.children].find((row) => row.textContent === text));
    const numbers = [...content.parentElement.querySelectorAll(".cm-gutterElement")];
    return numbers.findLast((number) => Math.abs(topOf(number) - top) < 2)?.textContent;
  }, text);
}

export const searchFor = ({ page }, text) =>
  page.getByRole("textbox", { name: /^Search/ }).fill(text);

export async function goToLine(device, line) {
  await device.press("Go to line");
  await device.page.getByRole("textbox", { name: "Line number" }).fill(line);
  await device.press("Go");
}

/** The phone's back gesture, all the way to the terminal. */
export async function backToTerminal({ page }) {
  await page.evaluate(() => history.state?.reader && history.go(-history.state.reader.depth));
  await page.locator(".reader").waitFor({ state: "detached" });
}

export const numbered = (count, from = 1) =>
  Array.from({ length: count }, (_, index) => `line ${from + index}\n`).join("");

/** Noise, which doesn't compress: about four bytes a pixel. */
export function picture(width, height) {
  const png = new PNG({ width, height });
  for (let at = 0, state = 1; at < png.data.length; at++) {
    png.data[at] = (state = (state * 48271) % 2147483647) & 0xff;
  }
  return PNG.sync.write(png, { deflateLevel: 0 });
}

/** A PDF with one line of text on each page. */
export const pdf = (...texts) => pdfOfSize("595 842", texts);

/** The same, as wide slides. */
export const slides = (...texts) => pdfOfSize("1500 842", texts);

function pdfOfSize(size, texts) {
  const pages = texts.flatMap((text, index) => {
    const drawing = `BT /F 28 Tf 60 740 Td (${text}) Tj ET 0.9 0.6 0.2 rg 60 500 300 200 re f`;
    return [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 ${size}]/Contents ${5 + 2 * index} 0 R/Resources<</Font<</F 3 0 R>>>>>>`,
      `<</Length ${drawing.length}>>\nstream\n${drawing}\nendstream`,
    ];
  });
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${texts.length}/Kids[${texts.map((_, i) => `${4 + 2 * i} 0 R`).join(" ")}]>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ...pages,
  ];
  let body = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  objects.forEach((object, index) => {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  });
  return `${body}${table}trailer\n<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${body.length}\n%%EOF\n`;
}

/** Waits until an element can be seen without scrolling. */
export function inView(locator) {
  const isOnTop = (element) => {
    const [{ x, y, width, height } = {}] = element.getClientRects();
    return !!width && element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  };
  return until(() => locator.evaluate(isOnTop), `${locator} to be in view`);
}

export const editorOf = (device) => topPage(device).locator('[contenteditable="true"]');

/** Types in the editor, at the end of the line that has `line`. */
export async function typeAtEndOf(device, line, text) {
  await editorOf(device).locator(".cm-line", { hasText: line }).click();
  await device.page.keyboard.press("End");
  await device.page.keyboard.type(text);
}
