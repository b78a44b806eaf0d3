/** The path cases, each printed by a real session and tapped on a phone. */

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { allCases, sampleCases } from "../../cases/index.js";
import {
  PHONE,
  ROWS,
  launchChromium,
  openDevice,
  startMachine,
  startRelay,
  until,
} from "../harness/index.js";
import { backToTerminal, spyOnWire, topPage, wireOf } from "./reading.js";

/** Prints a case, in its directory, whenever that is named on its input. */
const PRINTER = `stty -echo; echo ready
while read -r cwd; do cd "$cwd"; printf '\\033[H\\033[2J\\033[3J'; cat ~/.rows; done`;
const CONTENT = Array.from({ length: 60 }, (_, index) => `${index + 1} ${". ".repeat(9)}\n`).join(
  "",
);

/** The unit tests take all cases. Here are the samples, and those in which cells matter. */
const CASES = allCases
  .filter((one) => sampleCases.includes(one) || one.columns || /[^ -~]/.test(one.rows.join("")))
  .sort((a, b) => (a.columns ?? 120) - (b.columns ?? 120));

let relay, machine, browser, device, desk, id, ref, root, width;

beforeAll(async () => {
  relay = await startRelay();
  [machine, browser] = await Promise.all([startMachine(relay), launchChromium(relay)]);
  root = join(machine.home, "shop");
  execFileSync("git", ["init", "--quiet", root]);
  device = await openDevice(browser, relay, { ...PHONE, viewport: { width: 1100, height: 470 } });
  await spyOnWire(device);
  [id] = await Promise.all([machine.run(PRINTER), device.pair(machine)]);
  await device.open(machine, id, "ready");
  // A second viewer gives the terminal each case's width.
  desk = machine.wire();
  desk.send({ type: "attach", id });
  ({ ref } = await until(() => desk.received.find(({ type }) => type === "attached")));
});

afterAll(async () => {
  desk?.close();
  await Promise.allSettled([browser?.close(), machine?.dispose()]);
  await relay?.dispose();
});

/** After a change of width the page swaps in a fresh terminal, which must not be in mid-case. */
async function setWidth(cols) {
  const old = await device.page.locator(".xterm:not(.waiting)").elementHandle();
  desk.send({ type: "resize", ref, cols: (width = cols), rows: 16 });
  await until(() => old.evaluate((element) => !element.isConnected), "a fresh terminal");
}

async function print({ rows, files, cwd = ".", columns = 120, softWrapped = [] }, number) {
  for (const entry of fs.readdirSync(root).filter((entry) => entry !== ".git")) {
    fs.rmSync(join(root, entry), { recursive: true });
  }
  for (const file of files) machine.write(join("shop", file), CONTENT);
  const text = rows.map((row, index) => row + (softWrapped.includes(index) ? "" : "\n")).join("");
  machine.write(".rows", `${text.replaceAll("$ROOT", root)}\n#${number}#\n`);
  if (columns !== width) await setWidth(columns);
  desk.send({
    type: "submit",
    id,
    submitId: `${number}`,
    text: `${join(root, cwd)}\n`,
    enter: false,
  });
  await device.page.locator(ROWS).getByText(`#${number}#`).waitFor();
}

async function tap({ row, text }) {
  const locateText = (element, text) => {
    let offset = element.textContent.indexOf(text);
    if (offset < 0) return undefined;
    const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (offset >= walker.nextNode().length) offset -= walker.currentNode.length;
    const range = new Range();
    range.setStart(walker.currentNode, offset);
    range.setEnd(walker.currentNode, offset + 1);
    const { x, y, width, height } = range.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  };
  // A row can be blank for a moment after the marker under it was seen.
  const find = () => device.page.locator(ROWS).nth(row).evaluate(locateText, text);
  await device.stroke([await until(find, `"${text}" on row ${row}`)]);
}

/** What the reader shows, in the form of a case's `opens`. */
function opened() {
  return topPage(device).evaluate((page) => {
    const [name, directory] = ["h2", ".directory-label"].map(
      (part) => page.querySelector(part).textContent,
    );
    const line = page.querySelector(".named-line");
    const mark = page.querySelector(".named-column");
    const before = new Range();
    if (mark) before.setStart(line, 0);
    if (mark) before.setEndBefore(mark);
    return {
      path: `${directory}/${name}`.replace("~/shop/", ""),
      ...(line && { line: parseInt(line.textContent) }),
      ...(mark && { column: before.toString().length + 1 }),
    };
  });
}

async function allAnswered() {
  const messages = await wireOf(device, "locate", "located");
  return messages.filter(({ type }) => type === "locate").length * 2 === messages.length;
}

test.each(CASES.map((sample, number) => [sample.name, sample, number]))(
  "%s",
  async (_, sample, number) => {
    await backToTerminal(device);
    await print(sample, number);
    await tap(sample.tap);

    if (sample.offers) {
      const offers = topPage(device).locator("li");
      await expect.poll(() => offers.count()).toBe(sample.offers.length);
      await offers.last().getByRole("button").tap();
      await expect.poll(opened).toEqual({ path: sample.offers.at(-1) });
    } else if (sample.opens) {
      await topPage(device)
        .locator(sample.opens.line ? ".named-line" : ".cm-line, .markdown p, li")
        .first()
        .waitFor();
      expect(await opened()).toEqual(sample.opens);
    } else {
      await until(allAnswered);
      expect(await device.page.locator(".reader").count()).toBe(0);
    }
    expect(device.errors).toEqual([]);
  },
);
