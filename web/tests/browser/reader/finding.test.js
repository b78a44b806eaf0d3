/** Finding a file by its name or by its text, and the names that are awkward to open. */

import * as fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { SMALL_PHONE, useWorld } from "../harness/index.js";
import { backToTerminal, naming, numbered, reads, showsLine, topPage } from "./reading.js";

const world = useWorld();
const names = (device) =>
  topPage(device).locator(".file-row .grow > :first-child").allTextContents();
const row = (device, name) => topPage(device).getByRole("button", { name }).first().tap();
const type = (device, text) => topPage(device).getByRole("searchbox").fill(text);

test("a line number opens in each notation, and a file is found however it is typed", async () => {
  const files = {
    ".ignore": "build/\n",
    "a.c": numbered(200),
    "src/main.c": numbered(200),
    "data/2024/sales.csv": "a,b\n",
    "data/csv-notes.txt": "",
    "cafe\u0301.txt": "",
    "build/bundle.js": "",
  };
  const printed = ['"a.c",39', "a.c (139)", "a.c: [189]"];
  const device = await naming(world, files, { printed });
  for (const text of printed) {
    await device.tapText(text);
    await showsLine(device, `line ${/\d+/.exec(text)}`);
    await backToTerminal(device);
  }

  await device.press("Files");
  for (const [query, name] of [
    ["./src/main.c", "main.c"],
    ["*.csv", "sales.csv"],
    [`${world.machine.home}/src/main.c`, "main.c"],
    ["Caf\u00e9", "cafe\u0301.txt"],
    ["~/build/bun", "bundle.js"],
    ["  main.c:137 ", "main.c"],
  ]) {
    await type(device, query);
    await expect.poll(() => names(device), { message: query }).toEqual([name]);
  }
  await row(device, "main.c");
  await showsLine(device, "line 137");
  await device.press("Back");
  await type(device, "bundle");
  await device.sees("Ignored files are left out.");
  await device.press("Ignored files");
  await expect.poll(() => names(device)).toEqual(["bundle.js"]);

  // No project that a test can make takes the daemon 2 s, so its answer is changed on the way.
  await device.page.evaluate(() => {
    const { parse } = JSON;
    JSON.parse = (text) => parse(text.replace('"complete":true', '"complete":false'));
  });
  await type(device, "nowhere");
  await device.sees("The search ran out of time");
  expect(await topPage(device).textContent()).not.toContain("No such file");
});

test("names that aren't UTF-8 open, and a double tap on a folder opens only that", async () => {
  for (let index = 0; index < 30; index++) world.machine.write(`odd/inner/${index}/x`, "");
  for (const byte of [0xe8, 0xe9]) {
    const path = Buffer.from([...Buffer.from(`${world.machine.home}/odd/caf`), byte]);
    fs.writeFileSync(path, `byte ${byte}`);
  }
  const device = await naming(world, {}, { printed: ["odd/"] });
  await device.tapText("odd/");
  await expect
    .poll(() => names(device))
    .toEqual(["Parent folder", "inner", "caf\\xe8", "caf\\xe9"]);
  await row(device, "caf\\xe9");
  await reads(device, "byte 233");
  await device.press("Back");

  await device.doubleTap("inner");
  await device.sees("30 items");
  await device.press("Back");
  await expect.poll(() => names(device)).toContain("inner");
});

test("the project's text is searched, and Back returns to the results as they were", async () => {
  const files = {
    ".ignore": "build/\n",
    "app/a.txt": `${numbered(150)}    the Needle is here\n${numbered(50)}`,
    "app/many.txt": "needle 7\n".repeat(25),
    "app/blob.bin": "\0needle",
    "build/out.txt": "needle, built",
    "flood/.keep": "",
  };
  for (let index = 0; index < 60; index++) files[`flood/${index}.txt`] = "hay\n".repeat(20);
  const device = await naming(world, files, { printed: [], options: SMALL_PHONE });
  await device.press("Files");
  await type(device, "needle");
  await device.press("Search inside files");
  await device.sees(/26 lines in 2 files\. Left out: ignored files, \d binary file/);
  expect(await topPage(device).locator("mark").first().textContent()).toBe("Needle");
  await row(device, "the Needle is here");
  await showsLine(device, "    the Needle is here");
  await device.press("Back");

  const list = topPage(device).locator(".file-list");
  await list.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  const scrolled = await list.evaluate((element) => element.scrollTop);
  await row(device, "5 more in this file");
  await reads(device, "needle 7");
  await device.press("Back");
  await expect.poll(() => list.evaluate((element) => element.scrollTop)).toBe(scrolled);

  await device.press("Ignored files");
  await device.sees("27 lines in 3 files");
  await device.press("Match case");
  await device.sees("26 lines in 2 files");
  await type(device, "dle \\d$");
  await device.sees("No matches");
  await device.press("Regex");
  await device.sees("25 lines in 1 file");
  await type(device, "(");
  await device.sees("Not a usable pattern");

  const { pid } = await world.machine.json("status");
  process.kill(pid, "SIGSTOP");
  onTestFinished(() => process.kill(pid, "SIGCONT"));
  await type(device, "^hay");
  await device.press("Stop");
  process.kill(pid, "SIGCONT");
  await device.sees("The search stopped before its end.");
  await device.press("Search again");
  await device.sees("There are more matches than can be listed.");
});
