#!/usr/bin/env node
// The main rows of bench/links in Chromium, from a key's event until the page holds the result.
//
//   TRANSOM_BIN=target/release bench/rig/link --congestion bbr cell -- node bench/browser.mjs [TRIALS]
//
// Needs root, Chromium and `npm ci` in web/. Only the true screen is watched, never a prediction.
// TRANSOM_TRANSPORT=quic measures WebTransport instead of WebSocket.

import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { loadavg } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { DESKTOP, ROWS } from "../web/tests/browser/harness/phone.js";
import { scratch, startMachine, startRelay } from "../web/tests/browser/harness/processes.js";
import { allowOnly, enterServerSide, watchFor, withBrowser } from "./rig/chromium.mjs";

const TRIALS = Number(process.argv[2] ?? 5);
const TRANSPORT = process.env.TRANSOM_TRANSPORT === "quic" ? "WebTransport" : "WebSocket";
const KEYS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMN";
const HISTORY = 10_000;

enterServerSide();
const directory = scratch();
const relay = await startRelay({ host: process.env.LINK_SERVER_ADDR });
const machine = await startMachine(relay);
let prompts = 0;
try {
  // Without this flag, WebTransport takes only a public authority's certificate.
  const options = { ...DESKTOP, args: ["--webtransport-developer-mode"] };
  await withBrowser({ relay, directory }, options, measure);
} finally {
  await machine.dispose();
  await relay.dispose();
  rmSync(directory, { recursive: true });
}

async function measure(device) {
  const script = "from rig.text import text_file; print(text_file(20_000_000))";
  const text = execFileSync("python3", ["-c", script], { cwd: import.meta.dirname });
  // Numbered, so that the history can be checked, and cut, so that no line wraps.
  machine.write("number", `tail -n ${2 * HISTORY} "$1" | expand | cut -c -100 | nl -ba -w1 -s:`);
  const make = `f='${String(text).trim()}'; { head -n -${2 * HISTORY} "$f"; sh number "$f"; } >text`;
  execFileSync("sh", ["-c", make], { cwd: machine.home });

  await device.page.addInitScript(allowOnly, TRANSPORT);
  await device.pair(machine);
  await device.newShell();
  await device.page.evaluate(() =>
    addEventListener("keydown", (event) => (window.pressed = event.timeStamp), { capture: true }),
  );
  const times = {
    "Idle key echo": [],
    "Ctrl-C to prompt in a flood": [],
    "cat of 20 MB": [],
    "Then from Shift+PageUp to a page of history": [],
  };
  const [echoes, interrupts, cats, histories] = Object.values(times);
  for (let trial = 0; trial < TRIALS; trial++) {
    const prompt = await typeCommand(device, "clear");
    await timed(device, "Enter", prompt);
    for (const [index, key] of [...KEYS].entries()) {
      await delay(100 + ((index * 37) % 100));
      echoes.push(await timed(device, key, prompt + KEYS.slice(0, index + 1)));
    }
  }
  for (let trial = 0; trial < TRIALS; trial++) {
    const prompt = await typeCommand(device, "base64 /dev/urandom");
    await device.page.keyboard.press("Enter");
    await delay(3000);
    interrupts.push(await timed(device, "Control+c", prompt));
  }
  for (let trial = 0; trial < TRIALS; trial++) {
    cats.push(await timed(device, "Enter", await typeCommand(device, "cat text")));
    histories.push(await timePage(device));
  }

  console.log(
    `${process.env.LINK_PROFILE}, ${TRANSPORT}, ${TRIALS} trials, load ${loadavg()[0].toFixed(1)}`,
  );
  for (const [name, values] of Object.entries(times)) {
    const sorted = values.map(Math.round).sort((a, b) => a - b);
    const rank = (percent) => sorted[Math.floor((sorted.length * percent - 1) / 100)];
    console.log(`${name}: p50 ${rank(50)} ms, p99 ${rank(99)} ms`);
  }
  console.log(`Last lines of the file then reached by paging up: ${await countLastLines(device)}`);
}

/** Types a line that also sets a prompt not seen before, and returns that prompt. */
async function typeCommand({ page }, command) {
  prompts++;
  await page.keyboard.press("Control+u");
  await page.keyboard.type(`PS1='<'${prompts}'>'; ${command}`);
  await delay(1000);
  return `<${prompts}>`;
}

async function timed({ page }, key, text) {
  await page.evaluate(watchFor, { rows: ROWS, text });
  await page.keyboard.press(key);
  return page.evaluate(async () => (await window.seen) - window.pressed);
}

/** Times how long the first page of history takes to replace the live screen. */
async function timePage({ page }) {
  await page.keyboard.press("Shift+PageUp");
  const shown = () => document.querySelector(".xterm.live.waiting") && performance.now() - window.pressed;
  return (await page.waitForFunction(shown)).jsonValue();
}

/** Pages up from the end to the first line, and counts the last lines that came by without a gap. */
async function countLastLines(device) {
  await device.press("Jump to the end");
  const seen = new Set();
  // A key that is pressed at the edge of a page, while the next one loads, doesn't scroll.
  for (let fruitless = 0; fruitless < 3;) {
    const before = seen.size;
    for (const row of await device.rows()) seen.add(Number(/^(\d+):/.exec(row)?.[1]));
    fruitless = seen.size > before ? 0 : fruitless + 1;
    await device.page.keyboard.press("Shift+PageUp");
    await device.page.getByText("Loading history…").waitFor({ state: "detached" });
    await device.page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
  }
  let count = 0;
  while (seen.has(2 * HISTORY - count)) count++;
  return count;
}
