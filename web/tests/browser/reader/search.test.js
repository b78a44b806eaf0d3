// Searching a file, filtering it and going to a line in it, all of which the daemon does.

import * as fs from "node:fs";
import { expect, test } from "vitest";
import { SMALL_PHONE, until, useWorld } from "../harness/index.js";
import {
  CONTENTS,
  backToTerminal,
  clearWire,
  forgetCapability,
  goToLine,
  naming,
  numbered,
  numberOf,
  reads,
  searchFor,
  showsLine,
  topPage,
  wireOf,
} from "./reading.js";

const world = useWorld({ gated: true });
const summary = ({ page }) => expect.poll(() => page.locator(".search-bar output").textContent());
const rows = ({ page }) => page.locator(".match-row > :last-child").allTextContents();
const bytesRead = async (device) =>
  (await wireOf(device, "eof")).reduce((sum, { bytes }) => sum + bytes, 0);

/** The chosen match is `text`, and nothing covers it. */
const showsMatch = ({ page }, text) =>
  expect
    .poll(() =>
      page.evaluate(() => {
        const match = document.querySelector(".match.current");
        const { x, y, height } = match?.getClientRects()[0] ?? {};
        const seen = match && document.elementFromPoint(x + 2, y + height / 2);
        return match?.contains(seen) && y < visualViewport.height && match.textContent;
      }),
    )
    .toBe(text);

test("all of a large log is searched, listed and filtered, and its lines are counted", async () => {
  const log = numbered(1_000_000).replace("line 500000\n", "line 500000 \x1b[31mNeedle\x1b[0m\n");
  const printed = ["big.log:900000", "./big.log"];
  const device = await naming(world, { "big.log": log }, { printed, options: SMALL_PHONE });

  await device.tapText("big.log:900000");
  await showsLine(device, "line 900000");
  expect(await numberOf(device, "line 900000")).toBe("900000");
  expect(await wireOf(device, "readLines")).toHaveLength(1);
  expect(await bytesRead(device)).toBeLessThan(40_000);
  await backToTerminal(device);

  await device.tapText("./big.log");
  await showsLine(device, "line 1000000");
  await expect.poll(() => numberOf(device, "line 1000000")).toBe("1000000");
  await clearWire(device);
  await device.press("Search");
  await searchFor(device, "0 needle");
  await summary(device).toBe("1 of 1");
  await showsMatch(device, "0 Needle");
  expect(await bytesRead(device)).toBeLessThan(40_000);
  await device.setKeyboard(330);
  await showsMatch(device, "0 Needle");
  await device.setKeyboard();

  await searchFor(device, "line");
  await summary(device).toBe("1,000,000 of 1,000,000");
  await device.press("Next match");
  await summary(device).toBe("1 of 1,000,000");
  await showsLine(device, "line 1");
  await device.press("Filter");
  await summary(device).toBe("1,000,000 lines");
  await device.press("999,500 later");
  await expect.poll(async () => (await rows(device))[0]).toBe("line 501");
  await device.press("Filter");

  await device.press(".* Regular expression");
  await searchFor(device, "(a");
  await device.page.getByRole("alert").filter({ hasText: "unclosed group" }).waitFor();
  await summary(device).toBe("");
  await searchFor(device, "(.*)*(.*)*!");
  await summary(device).toBe("None");
  await searchFor(device, "\\D7{5}\\d$");
  await summary(device).toBe("1 of 10");
  await device.press("List");
  await expect.poll(() => rows(device)).toContain("line 777768");
  await device.page.getByRole("button", { name: /line\s+777774/ }).tap();
  await summary(device).toBe("5 of 10");
  await showsMatch(device, " 777774");

  await device.press("Done");
  await goToLine(device, "2,000,000");
  await device.sees("The file has only 1,000,000 lines.");
  await showsLine(device, "line 1000000");

  await goToLine(device, "500000");
  await showsLine(device, "line 500000 Needle");
  await device.press("File actions");
  await device.press("Show escape codes");
  await showsLine(device, "line 500000 ␛[31mNeedle␛[0m");
  await device.press("Search");
  await device.sees("The search leaves out escape codes.");
});

test("a growing log is searched and filtered, also over a rotation and a lost connection", async () => {
  const device = await naming(world, { "grow.log": `ERROR 0\n${numbered(100)}` });
  const path = `${world.machine.home}/grow.log`;
  await device.tapText("grow.log");
  await reads(device, "line 1");
  await device.press("Follow");
  await device.press("Search");
  const writer = setInterval(() => fs.appendFileSync(path, "noise\n"), 50);
  try {
    await searchFor(device, "ERROR");
    await summary(device).toBe("1 of 1");
    await device.press("Filter");
    fs.appendFileSync(path, "ERROR 1\n");
    await expect.poll(() => rows(device)).toEqual(["ERROR 0", "ERROR 1"]);
    world.relay.gate.shut();
    fs.appendFileSync(path, "ERROR 2\n");
    world.relay.gate.open();
    await expect.poll(() => rows(device)).toEqual(["ERROR 0", "ERROR 1", "ERROR 2"]);
  } finally {
    clearInterval(writer);
  }
  fs.renameSync(path, `${path}.1`);
  fs.writeFileSync(path, "ERROR 3\n");
  await expect.poll(() => rows(device)).toEqual(["ERROR 0", "ERROR 1", "ERROR 2", "ERROR 3"]);
  await device.page.locator(".match-list .divider").waitFor();

  fs.appendFileSync(path, numbered(5000).replaceAll("line", "ERROR"));
  await summary(device).toBe("5,001 lines");
  await expect.poll(async () => (await rows(device)).at(-1)).toBe("ERROR 5000");
  expect(await rows(device)).toHaveLength(1000);

  fs.appendFileSync(path, "unfinished");
  await searchFor(device, "unfinished");
  await summary(device).toBe("None yet");
  await device.press("Stop");
  await summary(device).toBe("1 line");
});

test("a file that is one long line opens, scrolls, and shows each match", async () => {
  const filler = (megabytes) => "é1234567 ".repeat(megabytes * 100_000);
  const text = `${filler(5)}key=A ${"x ".repeat(5000)}key=B ${filler(4)}key=C ${filler(1)}the end`;
  const device = await naming(world, { "one.line": text });
  await device.tapText("one.line");
  await reads(device, "the end");
  await device.page.mouse.move(100, 300);
  await device.page.mouse.wheel(0, -1e6);
  await device.sees("The last 524 kB");
  // The view stays on the same text, which is now in the middle of what is held.
  const share = ({ parentElement: { scrollTop, scrollHeight } }) => scrollTop / scrollHeight;
  await expect.poll(() => device.page.locator(CONTENTS).evaluate(share)).toBeCloseTo(0.5, 1);

  const afterMatch = () =>
    device.page.evaluate(() => document.querySelector(".match.current")?.nextSibling.data[0]);
  await device.press("Search");
  await searchFor(device, "key=");
  for (const expected of "CABC") {
    await expect.poll(afterMatch).toBe(expected);
    await showsMatch(device, "key=");
    await device.press("Next match");
  }
});

test("a count or a search that takes long shows its progress, and can be cancelled", async () => {
  const path = world.machine.write("vast.log", numbered(9000));
  fs.truncateSync(path, 2 ** 39);
  fs.appendFileSync(path, `\n${numbered(30_000, 9001)}`);
  const device = await naming(world, { "vast.log": null });
  const cancel = async (type) => {
    const { ref } = (await wireOf(device, type)).at(-1);
    await device.press("Cancel");
    await until(async () => (await wireOf(device, "cancel")).some((sent) => sent.ref === ref));
  };
  await device.tapText("vast.log");
  await showsLine(device, "line 39000");
  await device.sees(/^Counting lines: .* of 550 GB/);
  await cancel("counting");

  await goToLine(device, "20000");
  await device.sees(/^Counting lines: /);
  await cancel("counting");
  await showsLine(device, "line 39000");

  await device.press("Search");
  await searchFor(device, "line 20000");
  await device.page.getByRole("progressbar", { name: "Searching" }).waitFor();
  await until(async () => (await wireOf(device, "progress")).length > 0);
  await cancel("searching");
  await summary(device).toBe("Stopped");
});

test("with an older daemon, search covers what is loaded and says so", async () => {
  const files = { "old.log": numbered(800_000), "old.log.gz": Buffer.from([31, 139, 8, 0, 0]) };
  const printed = ["./old.log", "old.log:30000", "old.log.gz"];
  const device = await naming(world, files, { printed, prepare: forgetCapability("search") });
  await device.tapText("./old.log");
  await showsLine(device, "line 800000");
  await device.press("Follow");
  await device.press("Search");
  await searchFor(device, "late");
  await summary(device).toBe("None in this part");
  await device.sees("This covers only the 262 kB");
  const append = (text) => fs.appendFileSync(`${world.machine.home}/old.log`, text);
  append("late\n");
  await until(async () => {
    append("noise\n");
    return (await topPage(device).locator("output").textContent()) === "1 of 1";
  });
  await backToTerminal(device);

  await device.tapText("old.log:30000");
  await showsLine(device, "line 30000");
  await backToTerminal(device);
  await device.tapText("old.log.gz");
  await device.sees("Upgrade Transom on the machine to read gzipped files here.");
  expect(await wireOf(device, "searchFile", "readLines")).toEqual([]);
});
