import * as fs from "node:fs";
import { expect, test } from "vitest";
import { until, useWorld } from "../harness/index.js";
import {
  CONTENTS,
  backToTerminal,
  clearWire,
  linesInView,
  linesOf,
  naming,
  numbered,
  reads,
  showsLine,
  topPage,
  wireOf,
} from "./reading.js";

const world = useWorld({ gated: true });
const scroll = ({ page }, top) =>
  page.locator(CONTENTS).evaluate((content, top) => content.parentElement.scrollTo(0, top), top);

test("ordinary files read as they are written", async () => {
  const cases = {
    "bare.txt": ["one\ntwo", ["one", "two"]],
    "crlf.txt": ["one\r\ntwo", ["one", "two"]],
    "bom.txt": ["\ufeffcafé", ["café"]],
    "wide.txt": [Buffer.from("\ufeffcafé 😀\r\nok", "utf16le"), ["café 😀", "ok"]],
    "latin.txt": [
      Buffer.from("Le caf\xe9 co\xfbte 3 \x80, d\xe9j\xe0 pay\xe9.", "latin1"),
      ["Le café coûte 3 €, déjà payé."],
    ],
    "colour.log": ["\x1b[31mfailed\x1b[0m: 3\x1b[K", ["failed: 3"]],
    "/proc/sys/kernel/ostype": [null, ["Linux", ""]],
  };
  if (process.platform !== "linux") delete cases["/proc/sys/kernel/ostype"];
  const files = Object.fromEntries(
    Object.entries(cases).map(([path, [content]]) => [path, content]),
  );
  const device = await naming(world, {
    ...files,
    "empty.txt": "",
    "long.json": `"${"é".repeat(2_500_000)}END"`,
  });

  for (const [path, [, lines]] of Object.entries(cases)) {
    await device.tapText(path);
    await expect.poll(() => linesOf(device)).toEqual(lines);
    if (path === "colour.log") {
      expect(
        await topPage(device).getByText("failed", { exact: true }).getAttribute("style"),
      ).toContain("--red");
    }
    await backToTerminal(device);
  }
  await device.tapText("empty.txt");
  await device.sees("This file is empty.");
  await backToTerminal(device);

  await device.tapText("long.json");
  await reads(device, '"ééé');
  await device.press("Search");
  await device.page.getByRole("textbox", { name: "Search" }).fill("éEND");
  await device.sees("1/1");
  await device.press("Next match");
  await reads(device, "éEND");
});

test("code is highlighted, searched, wrapped, sized and copied, and Back keeps its place", async () => {
  const source = `fn main() {} // ${"wide ".repeat(40)}\n${numbered(499, 2)}`;
  const device = await naming(world, { "src/main.rs": source });
  const { page } = device;
  await device.tapText("main.rs");
  await page.locator(".tok-keyword", { hasText: "fn" }).waitFor();

  const height = async () => (await page.locator(".cm-line").first().boundingBox()).height;
  const wrapped = await height();
  await device.press("Wrap lines");
  await expect.poll(height).toBeLessThan(wrapped / 2);
  const small = await height();
  await device.press("Larger text");
  await expect.poll(height).toBeGreaterThan(small);

  await device.press("Search");
  await page.getByRole("textbox", { name: "Search" }).fill("line 33");
  await device.sees("1/11");
  await device.press("Previous match");
  await showsLine(device, "line 339");
  await device.press("Done");
  await device.press("Go to line");
  await page.getByRole("textbox", { name: "Line number" }).fill("200");
  await device.press("Go");
  await showsLine(device, "line 200");

  await page.keyboard.press("Control+a");
  await page.keyboard.press("Control+c");
  await expect.poll(() => device.clipboard()).toBe(source);

  const before = await linesInView(device);
  await device.press("File actions");
  await device.press("Show its folder");
  await device.sees("1 item");
  await page.goBack();
  await expect.poll(() => linesInView(device)).toEqual(before);
  await page.goBack();
  await page.locator(".reader").waitFor({ state: "detached" });
  await device.shows("ready");
});

test("an unchanged file is not sent again, and a changed one offers to reload in place", async () => {
  const device = await naming(world, { "notes.txt": numbered(300) });
  await device.tapText("notes.txt");
  await reads(device, "line 1");
  await until(async () => (await wireOf(device, "eof")).length > 0);
  await backToTerminal(device);
  await clearWire(device);
  await device.tapText("notes.txt");
  await reads(device, "line 1");
  expect((await wireOf(device, "eof"))[0].bytes).toBe(0);

  await scroll(device, 3000);
  const top = await until(async () => (await linesInView(device))[0]);
  world.machine.write("notes.txt", numbered(300).replaceAll("line", "edit"));
  await device.sees("This file has changed.");
  await device.press("Reload");
  await expect.poll(async () => (await linesInView(device))[0]).toBe(top.replace("line", "edit"));
});

test("a 2 GB log opens at its end, and pages from both ends", async () => {
  const path = world.machine.write("huge.log", numbered(60_000));
  fs.truncateSync(path, 2 ** 31);
  fs.appendFileSync(path, `\n${numbered(60_000, 9_000_001)}`);
  const device = await naming(world, { "huge.log": null });
  await device.tapText("huge.log");
  await showsLine(device, "line 9060000");
  await device.sees("The last 262 kB of 2.1 GB");

  await scroll(device, 0);
  await device.sees("The last 524 kB");
  // The view stays on what was the first line, 256 KiB from the end.
  await showsLine(device, `line ${9_060_001 - Math.floor(2 ** 18 / 13)}`);

  await device.press("Start");
  await showsLine(device, "line 1");
  await device.sees("The first 262 kB");
  await device.page.getByRole("progressbar").waitFor({ state: "detached" });
  await scroll(device, 1e9);
  await device.sees("The first 524 kB");
  await showsLine(device, "line 24835");
});

test("a named line past the cap is found by counting", async () => {
  const text = Array.from(
    { length: 90_000 },
    (_, index) => `${index + 1} ${"é".repeat(50)}\n`,
  ).join("");
  const device = await naming(world, { "big.txt": text }, { printed: ["big.txt:89000"] });
  await device.tapText("big.txt");
  await showsLine(device, `89000 ${"é".repeat(50)}`);
  await topPage(device).locator(".cm-gutterElement", { hasText: "89000" }).waitFor();
});

test("a read that a reconnect cuts goes on from its offset", async () => {
  const text = numbered(600_000);
  const device = await naming(world, { "cut.txt": text });
  // The page holds the daemon back by not acknowledging, so the cut falls inside the read.
  await device.page.evaluate(() => {
    const { stringify } = JSON;
    const held = () => window.wire.some(({ type }) => type === "file") && !window.released;
    JSON.stringify = (value, ...args) =>
      stringify(value?.type === "ack" && held() ? { type: "ping" } : value, ...args);
  });
  await device.tapText("cut.txt");
  await reads(device, "line 1");
  world.relay.gate.shut();
  await device.page.evaluate(() => (window.released = true));
  world.relay.gate.open();

  const [{ bytes }] = await until(
    async () => (await wireOf(device, "eof")).length > 0 && wireOf(device, "eof"),
  );
  expect(bytes).toBeLessThan(text.length);
  await device.press("File actions");
  await device.press("Copy all text");
  await device.sees("Copied");
  expect((await device.clipboard()) === text).toBe(true);
});

test("following shows a log as it grows, is truncated and is rotated", async () => {
  const device = await naming(world, { "app.log": numbered(200) });
  const path = `${world.machine.home}/app.log`;
  await device.tapText("app.log");
  await reads(device, "line 1");
  await device.press("Follow");
  await showsLine(device, "line 200");
  fs.appendFileSync(path, numbered(100, 201));
  await showsLine(device, "line 300");

  fs.writeFileSync(path, "after truncation\n");
  await expect.poll(() => linesOf(device)).toEqual(["after truncation", ""]);
  await device.sees("truncated or replaced");
  fs.renameSync(path, `${path}.1`);
  fs.writeFileSync(path, "after rotation\n");
  await expect.poll(() => linesOf(device)).toEqual(["after rotation", ""]);

  await backToTerminal(device);
  await until(async () => (await wireOf(device, "cancel")).length > 0);
});
