// The viewers outside the reader: in a card, given strings, with no relay and no daemon.

import * as fs from "node:fs";
import { build, preview } from "vite";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { launchChromium, openDevice, scratch } from "../harness/index.js";

const config = {
  configFile: false,
  root: import.meta.dirname,
  logLevel: "error",
  build: { outDir: scratch() },
  preview: { host: "127.0.0.1", port: 0 },
};
let server, browser, device, page;

beforeAll(async () => {
  await build(config);
  server = await preview(config);
  browser = await launchChromium({ keyHash: "" });
});
beforeEach(async () => {
  device = await openDevice(browser, { url: server.resolvedUrls.local[0] });
  page = device.page;
  await page.goto("/");
});
afterEach(async () => {
  await device.close();
  expect(device.errors).toEqual([]);
});
afterAll(async () => {
  await Promise.all([browser?.close(), server?.close()]);
  fs.rmSync(config.build.outDir, { recursive: true });
});

const mount = (...args) => page.evaluate((args) => window.mount(...args), args);
const lines = () => page.locator(".cm-line").allTextContents();
const styleOf = (locator, property) =>
  locator.evaluate((element, property) => getComputedStyle(element)[property], property);
const hasFetched = (name) =>
  page.evaluate(
    (name) => performance.getEntriesByType("resource").some((entry) => entry.name.includes(name)),
    name,
  );

/** The card has grown around the last line, and holds no toolbar. */
async function expectInline(last) {
  const [card, line] = [await page.locator(".card").boundingBox(), await last.boundingBox()];
  expect(card.y + card.height - (line.y + line.height)).toSatisfy((gap) => gap >= 0 && gap < 30);
  expect(await page.getByRole("button").count()).toBe(0);
}

test("Markdown is fetched when it is needed, and follows its text", async () => {
  expect(await hasFetched("MarkdownViewer")).toBe(false);
  const text = "# Plan\n\n```js\nconst a = 1;\n```\n\n[notes](notes.md) ![chart](chart.png)";
  await mount("MarkdownViewer", { text });
  await page.getByRole("heading", { name: "Plan" }).waitFor();
  expect(await hasFetched("MarkdownViewer")).toBe(true);
  await page.locator(".tok-keyword", { hasText: "const" }).waitFor();
  expect(await styleOf(page.locator(".tok-keyword"), "color")).toBe("rgb(143, 63, 168)");
  expect(await styleOf(page.locator("pre"), "fontSize")).toBe("13px");
  // Without `links`, nothing can open or load a local file.
  await expectInline(page.locator("p", { hasText: "notes chart (not loaded)" }));
  expect(await page.getByRole("link").count()).toBe(0);

  await mount("MarkdownViewer", { text: "# Done" });
  await page.getByRole("heading", { name: "Done" }).waitFor();
});

test("Markdown asks its callbacks about local links and pictures", async () => {
  await page.evaluate(() => {
    const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"/>';
    const links = {
      open: async (target) => void (window.opened = target),
      loadImage: async (target) => (target === "logo.svg" ? { svg } : "too large"),
      findFiles: async (texts) => texts.filter((text) => text === "a.rs:4"),
    };
    const text = "`a.rs:4` `b.rs` ![logo](logo.svg) ![photo](photo.png)";
    window.mount("MarkdownViewer", { text, links });
  });
  await expect
    .poll(() => page.getByRole("link").allTextContents())
    .toEqual(["a.rs:4", "photo (large, tap to open)"]);
  expect(await page.getByAltText("logo").evaluate((image) => image.naturalWidth)).toBe(30);
  await device.press("a.rs:4");
  await expect.poll(() => page.evaluate(() => window.opened)).toBe("a.rs:4");
});

test("code is coloured by its file's name, with the named line marked", async () => {
  const text = "fn main() {\r\n  run();\r\n}";
  await mount("CodeViewer", { text, fileName: "main.rs", position: { line: 2 } });
  await page.locator(".tok-keyword", { hasText: "fn" }).waitFor();
  expect(await lines()).toEqual(["fn main() {", "  run();", "}"]);
  expect(await page.locator(".named-line").textContent()).toBe("  run();");
  await expectInline(page.locator(".cm-line").last());
});

test("a diff marks the words that changed", async () => {
  const diff = "@@ -1,2 +1,2 @@\n keep\n-let total = 1;\n+let sum = 1;\n";
  await mount("DiffViewer", { diff, fileName: "a.js" });
  await expect.poll(lines).toEqual(["keep", "let total = 1;", "let sum = 1;"]);
  const words = page.locator(".diff-words");
  expect(await words.allTextContents()).toEqual(["total", "sum"]);
  expect(await styleOf(words.first(), "backgroundColor")).not.toBe(
    await styleOf(words.last(), "backgroundColor"),
  );
  await expectInline(page.locator(".cm-line").last());
});
