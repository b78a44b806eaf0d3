// Times searching a 1 GB log and going to a line in it, beside `rg` and `wc`. See docs/files.md.
//
//   TRANSOM_BIN=target/release bench/rig/link --congestion bbr cell -- node bench/reader/large.mjs
//
// Needs root, Chromium, ripgrep, `npm ci` in web/, and 1 GB in the temporary directory.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { cpus, loadavg } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Device, PHONE, ROWS } from "../../web/tests/browser/harness/phone.js";
import { scratch, startMachine, startRelay } from "../../web/tests/browser/harness/processes.js";
import { enterServerSide, paintOf, watchFor, withBrowser } from "../rig/chromium.mjs";

const { values } = parseArgs({ options: { runs: { type: "string", default: "7" } } });
const [LINES, LINE_BYTES, MATCHES, FAR_LINE] = [10_000_000, 100, 20, 5_000_000];
const PATTERN = "deadlock detected";
const KEYS = "abcdefghijklmnopqrstuvwxyz";

enterServerSide();
const rtt = JSON.parse(process.env.LINK_SHAPE).rtt_ms;
const directory = scratch();
const relay = await startRelay({ host: process.env.LINK_SERVER_ADDR });
const machine = await startMachine(relay);
const samples = {};
const record = (name, value) => (samples[name] ??= []).push(value);
try {
  await withBrowser({ relay, directory }, { ...PHONE, baseURL: relay.url }, measure);
} finally {
  await machine.dispose();
  await relay.dispose();
  fs.rmSync(directory, { recursive: true });
}

async function measure(device) {
  const log = writeLog(machine.write("big.log", ""));
  const { pid } = await machine.json("status");
  await device.pair(machine);
  const id = await machine.run(`echo ./big.log; echo big.log:${FAR_LINE}; exec cat`);
  await device.open(machine, id, "big.log:");
  const before = memoryOf(pid);

  for (let run = 0; run < Number(values.runs); run++) {
    record("rg", timeCommand("rg", "-n", "-i", "-F", PATTERN, log));
    record("wc", timeCommand("wc", "-l", log));
    record("tap", await timeTap(device));
    await device.page.goBack();

    await openAtEnd(device);
    await device.press("Go to line");
    record("go", await enter(device.page, String(FAR_LINE), { selector: ".named-line" }));
    await device.page.goBack();

    await openAtEnd(device);
    await device.press("Search");
    const sent = linkBytes();
    const [counted, shown] = await searchOnce(device.page);
    record("search", counted);
    record("match", shown);
    // The pages around the match are part of the cost.
    await delay(1000);
    record("bytes", (linkBytes() - sent) / 1000);
    await device.page.goBack();
  }
  await timeEchoes(device);
  report(before, memoryOf(pid));
}

/** Lines of one length that differ, as a log's do. */
function writeLog(path) {
  const file = fs.openSync(path, "w");
  const every = LINES / MATCHES;
  for (let first = 1; first <= LINES; first += 10_000) {
    const lines = Array.from({ length: 10_000 }, (_, index) => {
      const line = first + index;
      const request = ((line * 2654435761) >>> 0).toString(16);
      const outcome = line % every === every / 2 ? PATTERN : `served in ${line % 997} ms`;
      return `${line} worker-${line % 31} GET /orders/${request} ${outcome}`.padEnd(LINE_BYTES - 1);
    });
    fs.writeSync(file, `${lines.join("\n")}\n`);
  }
  fs.fsyncSync(file);
  fs.closeSync(file);
  return path;
}

function timeCommand(program, ...args) {
  const start = performance.now();
  execFileSync(program, args);
  return performance.now() - start;
}

/** Whole IP packets that have crossed the link, in both directions. */
function linkBytes() {
  const rows = fs.readFileSync("/proc/net/dev", "utf8").trim().split("\n").slice(2);
  const devices = rows.map((row) => row.trim().split(/[:\s]+/)).filter(([name]) => name !== "lo");
  return devices.reduce((sum, fields) => sum + Number(fields[1]) + Number(fields[9]), 0);
}

function memoryOf(pid) {
  const status = fs.readFileSync(`/proc/${pid}/status`, "utf8");
  const megabytes = (name) => (new RegExp(`${name}:\\s*(\\d+)`).exec(status)[1] / 1000).toFixed(1);
  return `${megabytes("VmRSS")} MB (peak ${megabytes("VmHWM")})`;
}

async function tap(device, name) {
  await device.page.locator(".path-underlines > span").first().waitFor();
  // A person takes longer than this to see a name and reach for it.
  await delay(1500);
  await device.tapText(name);
}

async function timeTap(device) {
  await device.page.evaluate(`{
    addEventListener("pointerup", ({ timeStamp }) => {
      window.began = timeStamp;
      window.shown = (${paintOf})({ selector: ".named-line" });
    }, { capture: true, once: true });
  }`);
  await tap(device, `big.log:${FAR_LINE}`);
  return shownAt(device.page);
}

function shownAt(page) {
  return page.evaluate(async () => (await window.shown) - window.began);
}

/** Waits for the line numbers too, so that their count doesn't run beside what is measured. */
async function openAtEnd(device) {
  await tap(device, "./big.log");
  await device.page
    .locator(".reader .cm-gutterElement", { hasText: `${LINES}` })
    .last()
    .waitFor();
  await delay(1000);
}

/** Puts `text` in the open bar and presses Enter, which skips the wait for a pause in the typing. */
function enter(page, text, awaited) {
  return page.evaluate(`(async () => {
    const field = document.querySelector(".input-bar input");
    field.value = ${JSON.stringify(text)};
    field.dispatchEvent(new InputEvent("input"));
    await new Promise((resolve) => setTimeout(resolve));
    window.began = performance.now();
    field.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    if (document.querySelector(".search-bar")) {
      window.shown = (${paintOf})({ selector: ".match.current" });
    }
    return (await (${paintOf})(${JSON.stringify(awaited)})) - window.began;
  })()`);
}

/** The times to the final count, and to the first match in the text. */
async function searchOnce(page) {
  const count = { selector: ".search-bar output", text: `of ${MATCHES}$` };
  return [await enter(page, PATTERN, count), await shownAt(page)];
}

/** The reader covers the terminal on a phone, so the keys are typed in a second tab. */
async function timeEchoes(device) {
  const typist = new Device(await device.page.context().newPage(), true);
  await typist.open(machine, await machine.run("echo ready; exec cat"), "ready");
  const { page } = typist;
  await page.locator(".xterm.live textarea").focus();
  await page.evaluate(() =>
    addEventListener("keydown", (event) => (window.pressed = event.timeStamp), { capture: true }),
  );
  const type = async (name, prefix) => {
    await page.keyboard.type(`\n${prefix}`);
    for (const [index, key] of [...KEYS].entries()) {
      await delay(100 + ((index * 37) % 100));
      await page.evaluate(watchFor, { rows: ROWS, text: prefix + KEYS.slice(0, index + 1) });
      await page.keyboard.press(key);
      record(name, await page.evaluate(async () => (await window.seen) - window.pressed));
    }
  };
  await type("idle", "1");

  await openAtEnd(device);
  await device.press("Search");
  let isTyping = true;
  const searching = (async () => {
    while (isTyping) await searchOnce(device.page);
  })();
  await type("echo", "2").finally(() => (isTyping = false));
  await searching;
}

function report(before, after) {
  const sorted = (name) => samples[name].map(Math.round).sort((a, b) => a - b);
  const median = (name) => sorted(name)[samples[name].length >> 1];
  const row = (name, target) => ({
    median: median(name),
    worst: sorted(name).at(-1),
    ...(target && { target: Math.round(target), met: median(name) <= target }),
  });
  const beside = (peer) => 1.5 * median(peer) + 2 * rtt;
  console.log(`${process.env.LINK_PROFILE}, round trip ${rtt} ms, ${values.runs} runs`);
  console.log(`${cpus().length} x ${cpus()[0].model}, load average ${loadavg()[0].toFixed(1)}`);
  console.table({
    "rg -n, ms": row("rg"),
    "Search, to the final count, ms": row("search", beside("rg")),
    "Search, to the match in its text, ms": row("match"),
    "Search, on the link, kB": row("bytes", 100),
    "wc -l, ms": row("wc"),
    "Go to line 5,000,000, ms": row("go", beside("wc")),
    "Tap on big.log:5000000, ms": row("tap", beside("wc")),
    "Key echo, idle, ms": row("idle"),
    "Key echo while searching, ms": row("echo", 1.5 * rtt),
  });
  console.log(`The daemon's memory: ${before} before, ${after} after`);
}
