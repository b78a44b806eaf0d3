import * as fs from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { DESKTOP, until, useWorld } from "../harness/index.js";
import {
  CONTENTS,
  backToTerminal,
  clearWire,
  goToLine,
  linesInView,
  linesOf,
  naming,
  numberOf,
  numbered,
  picture,
  reads,
  searchFor,
  showsLine,
  topPage,
  wireOf,
} from "./reading.js";

const world = useWorld({ gated: true });
const scroll = ({ page }, top) =>
  page.locator(CONTENTS).evaluate((content, top) => content.parentElement.scrollTo(0, top), top);

/** An open file is checked every 2 s. This saves waiting for that. */
const checkOften = ({ page }) =>
  page.addInitScript(() => {
    const { setTimeout } = window;
    window.setTimeout = (run, ms, ...args) => setTimeout(run, ms === 2000 ? 200 : ms, ...args);
  });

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
    "long.txt": `"${"é".repeat(700_000)}END"`,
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

  await device.tapText("long.txt");
  await reads(device, '"ééé');
  await device.press("Search");
  await device.page.getByRole("textbox", { name: "Search" }).fill("éEND");
  await device.sees("1 of 1");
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
  await device.sees("1 of 11");
  await device.press("Previous match");
  await showsLine(device, "line 339");
  await device.press("Done");
  await goToLine(device, "200");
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
  const device = await naming(world, { "notes.txt": numbered(300) }, { prepare: checkOften });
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
  // Only the first check reads anything.
  await until(async () => (await wireOf(device, "stats")).length > 1);
  expect(await wireOf(device, "read")).toHaveLength(2);
  world.machine.write("notes.txt", numbered(300).replaceAll("line", "edit"));
  await device.sees("This file has changed.");
  await device.press("Reload");
  await expect.poll(async () => (await linesInView(device))[0]).toBe(top.replace("line", "edit"));

  fs.appendFileSync(`${world.machine.home}/notes.txt`, numbered(300, 301));
  await device.sees("This file has changed.");
  await goToLine(device, "500");
  await showsLine(device, "line 500");
});

test("a 2 GB log opens at its end, pages from both ends, and is never joined to another file", async () => {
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

  await device.page.getByRole("progressbar").waitFor({ state: "detached" });
  fs.renameSync(path, `${path}.1`);
  world.machine.write("huge.log", numbered(90_000).replaceAll("line", "next"));
  await scroll(device, 1e9);
  await device.sees("The file has changed since it was opened.");
  expect((await linesOf(device)).join()).not.toContain("next");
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

test("nothing in a file is dropped or changed in silence", async () => {
  const files = {
    "stray.log": Buffer.concat([Buffer.from("café ✓\nbad "), Buffer.from([0xff, 0x0a])]),
    "names.csv": Buffer.from("name,n\n\xc8\xe2\xe0\xed,1\n", "latin1"),
    "nul.log": "start\0\n\x1b[31mred\n",
    "dot.png": picture(2, 2),
    "bar.log": "one\n10%\r50%\rdone\nthree\nfour\n",
  };
  const printed = [...Object.keys(files).slice(0, -1), "bar.log:3"];
  const device = await naming(world, files, { printed });

  await device.tapText("stray.log");
  await device.sees(/^Read as Windows-/);
  await device.press("Use UTF-8");
  await expect.poll(() => linesOf(device)).toEqual(["café ✓", "bad \ufffd", ""]);
  await device.sees("Bytes that aren't UTF-8 are shown as \ufffd.");
  await device.press("Search");
  await searchFor(device, "é ✓");
  await device.sees("1 of 1");
  await backToTerminal(device);

  await device.tapText("names.csv");
  await device.press("Other");
  await device.press("KOI8-R Cyrillic");
  await device.sees("хБЮМ");
  await backToTerminal(device);

  await device.tapText("nul.log");
  await device.press("Show as text");
  await expect.poll(() => linesOf(device)).toEqual(["start␀", "␛[31mred", ""]);
  await backToTerminal(device);
  await device.tapText("dot.png");
  await topPage(device).locator("img").waitFor();
  await device.press("File actions");
  await device.press("Show as text");
  await reads(device, "IHDR");
  await backToTerminal(device);

  await device.tapText("bar.log:3");
  await expect.poll(() => topPage(device).locator(".named-line").textContent()).toBe("three");
  const rows = ["one", "10%", "50%", "done", "three"];
  expect(await Promise.all(rows.map((row) => numberOf(device, row)))).toEqual([
    ..."12",
    "",
    "",
    "3",
  ]);
});

test("gzipped files open as what they hold, and say when that is not all", async () => {
  const packed = gzipSync(numbered(50_000));
  const device = await naming(world, {
    "app.log.gz": packed,
    "rows.CSV.GZ": gzipSync("fruit,count\npear,3\n"),
    "cut.log.gz": packed.subarray(0, packed.length / 2),
    "bomb.json.gz": Buffer.concat(Array(999).fill(gzipSync(`${"0,".repeat(99)}\n`.repeat(5000)))),
    "plain.gz": "never packed",
    "rotated.1": gzipSync("no suffix"),
  });
  await device.tapText("app.log.gz");
  await showsLine(device, "line 1");
  await device.press("Search");
  await searchFor(device, "line 43210");
  await showsLine(device, "line 43210");
  await device.press("File actions");
  const download = device.page.waitForEvent("download");
  await device.press("Download");
  expect(fs.readFileSync(await (await download).path()).equals(packed)).toBe(true);
  await backToTerminal(device);

  await device.tapText("rows.CSV.GZ");
  await device.page.getByRole("cell", { name: "pear" }).waitFor();
  await backToTerminal(device);
  await device.tapText("cut.log.gz");
  await device.page.getByRole("alert").filter({ hasText: "ends too early" }).waitFor();
  await showsLine(device, "line 1");
  await backToTerminal(device);
  await device.tapText("bomb.json.gz");
  const tooLarge = device.page.getByRole("alert").filter({ hasText: "only the first 256 MiB" });
  await tooLarge.waitFor();
  await reads(device, "0,0,0,");
  await goToLine(device, "90000");
  await device.page.waitForFunction(() => /"topLine":899\d\d/.test(history.state.reader.pages));
  await device.press("File actions");
  await device.press("Show escape codes");
  await tooLarge.waitFor();
  await backToTerminal(device);
  await device.tapText("plain.gz");
  await reads(device, "never packed");
  await backToTerminal(device);
  await device.tapText("rotated.1");
  await reads(device, "no suffix");
});

test("following keeps old lines above a divider, and goes on after the page is left", async () => {
  const device = await naming(world, { "app.log": numbered(200) }, { prepare: checkOften });
  const path = `${world.machine.home}/app.log`;
  const endsWith = (...lines) =>
    expect
      .poll(async () => (await linesInView(device)).slice(-lines.length - 1))
      .toEqual([...lines, ""]);
  const rotate = (text) => {
    fs.renameSync(path, `${path}.1`);
    fs.writeFileSync(path, text);
  };
  const divider = "The file was truncated or replaced here.";
  await device.tapText("app.log");
  await reads(device, "line 1");
  await device.press("Follow");
  fs.appendFileSync(path, numbered(100, 201));
  await endsWith("line 300");

  fs.appendFileSync(path, "FATAL");
  rotate("rotated\n");
  await endsWith("line 300", "FATAL", divider, "rotated");
  expect([await numberOf(device, "FATAL"), await numberOf(device, "rotated")]).toEqual([
    "301",
    "1",
  ]);
  fs.writeFileSync(path, "truncated\n");
  await endsWith("rotated", divider, "truncated");

  world.relay.gate.shut();
  fs.appendFileSync(path, "offline\n");
  world.relay.gate.open();
  await endsWith(divider, "truncated", "offline");
  await device.press("File actions");
  await device.press("Show its folder");
  await device.sees(/\d+ items/);
  rotate("a new file that is longer than the old one\n");
  await device.page.goBack();
  const unseen = expect.stringContaining("while it wasn't followed");
  await endsWith("offline", unseen, "a new file that is longer than the old one");

  await clearWire(device);
  await backToTerminal(device);
  await until(async () => (await wireOf(device, "cancel")).length > 0);
  await device.tapText("app.log");
  await device.sees("Following.");
  fs.appendFileSync(path, "again\n");
  await endsWith("again");
  await device.page.waitForFunction(() => history.state.reader.pages.includes('"following":true'));
  await device.page.reload();
  await device.sees("Following.");
  fs.appendFileSync(path, "reloaded\n");
  await endsWith("again", "reloaded");
  fs.rmSync(path);
  await device.sees("This file has been moved or deleted.");
});

test("on a desktop the keys work on an opened file, and a reload returns to the same place", async () => {
  const files = { "keys.txt": numbered(900), "plan.md": numbered(300).replaceAll("\n", "\n\n") };
  const device = await naming(world, files, { options: DESKTOP });
  const { page } = device;
  const isSaved = (text) =>
    page.waitForFunction((text) => history.state.reader.pages.includes(text), text);
  const scrollByKey = async (selector, key) => {
    await page.locator(selector).evaluate((element) => {
      window.scrolled = new Promise((resolve) => (element.onscrollend = () => resolve()));
    });
    await page.keyboard.press(key);
    await page.evaluate(() => window.scrolled);
  };
  await device.tapText("keys.txt");
  await showsLine(device, "line 1");
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Control+c");
  await expect.poll(() => device.clipboard()).toBe(files["keys.txt"]);
  await page.reload();
  await showsLine(device, "line 1");
  await scrollByKey(".reader .cm-scroller", "End");
  await showsLine(device, "line 900");
  await scroll(device, 6000);
  const top = await until(async () =>
    (await linesInView(device)).find((line) => /3\d\d/.test(line)),
  );
  await isSaved(`"topLine":${top.slice(5)}`);
  await page.reload();
  await expect.poll(async () => (await linesInView(device))[0]).toBe(top);
  await backToTerminal(device);

  await device.tapText("plan.md");
  const scrolled = () => page.locator(".markdown-viewer").evaluate(({ scrollTop }) => scrollTop);
  await device.sees("line 300");
  await page.keyboard.press("Control+a");
  const selected = await page.evaluate(() => getSelection().toString());
  expect(selected.trim()).toMatch(/^line 1\n[^]*line 300$/);
  await scrollByKey(".markdown-viewer", "End");
  expect(await scrolled()).toBeGreaterThan(3000);
  await page.locator(".markdown-viewer").evaluate((element) => element.scrollTo(0, 2000));
  await isSaved('"top":2000');
  await page.reload();
  await expect.poll(scrolled).toBe(2000);
});
