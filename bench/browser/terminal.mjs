// In a shell, from a key's event until the page holds the result. Only the true screen is watched,
// never a prediction.

import { execFileSync } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { DESKTOP, ROWS } from "../../web/tests/browser/harness/phone.js";
import { watchFor } from "../rig/chromium.mjs";
import { textFile } from "./peers.mjs";

/** One line's worth, all different. */
const KEYS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWX";
const HISTORY = 10_000;

let prompts = 0;

export function echo(bench) {
  const { peers, keys } = bench;
  return inShell(bench, async (device) => {
    const [samples, others] = await Promise.all([
      timeKeys(device, keys),
      peers.measure({ measure: "echo", peers: ["ssh", "mosh"], keys }),
    ]);
    const targets = { WebTransport: [1, "mosh"], WebSocket: [0.6, "ssh"] };
    return [
      { title: "Idle key echo, p50", samples, others },
      { title: "Idle key echo, p99", samples, others, targets, rank: 99 },
    ];
  });
}

export function interrupt(bench) {
  return inShell(bench, async (device) => {
    const samples = [];
    while (samples.length < bench.trials) {
      const prompt = await typeCommand(device, "base64 /dev/urandom");
      await device.page.keyboard.press("Enter");
      await delay(3000);
      samples.push(await timed(device, "Control+c", prompt));
    }
    return [{ title: "Ctrl-C to prompt in a flood", samples }];
  });
}

export function cat(bench) {
  const { machine, trials } = bench;
  // Numbered, so that the history can be checked, and cut, so that no line wraps.
  machine.write("number", `tail -n ${2 * HISTORY} "$1" | expand | cut -c -100 | nl -ba -w1 -s:`);
  const make = `{ head -n -${2 * HISTORY} "$1"; sh number "$1"; } >text`;
  execFileSync("sh", ["-c", make, "sh", textFile(20_000_000)], { cwd: machine.home });

  return inShell(bench, async (device) => {
    const [cats, pages] = [[], []];
    while (cats.length < trials) {
      cats.push(await timed(device, "Enter", await typeCommand(device, "cat text")));
      pages.push(await timePage(device));
    }
    const samples = [await countLastLines(device)];
    return [
      { title: "cat of 20 MB", samples: cats },
      { title: "Then from Shift+PageUp to a page of history", samples: pages },
      { title: "Last lines of the file then reached by paging up", samples, unit: "lines" },
    ];
  });
}

function inShell({ relay, machine, withDevice }, use) {
  return withDevice(DESKTOP, async (device) => {
    await device.page.goto(relay.url);
    await device.newShell();
    await device.page.evaluate(() =>
      addEventListener("keydown", (event) => (window.pressed = event.timeStamp), { capture: true }),
    );
    return use(device).finally(() => machine.killSessions());
  });
}

/** As for the peers, each key follows the last one's echo by 100 to 200 ms. */
async function timeKeys(device, count) {
  const samples = [];
  while (samples.length < count) {
    const prompt = await typeCommand(device, "clear", 0);
    await timed(device, "Enter", prompt);
    for (const [index, key] of [...KEYS.slice(0, count - samples.length)].entries()) {
      await delay(100 + ((index * 37) % 100));
      samples.push(await timed(device, key, prompt + KEYS.slice(0, index + 1)));
    }
  }
  return samples;
}

/** Types a line that also sets a prompt not seen before, and returns that prompt. */
async function typeCommand({ page }, command, pauseMs = 1000) {
  prompts++;
  await page.keyboard.press("Control+u");
  await page.keyboard.type(`PS1='<'${prompts}'>'; ${command}`);
  await delay(pauseMs);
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
  const shown = () =>
    document.querySelector(".xterm.live.waiting") && performance.now() - window.pressed;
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
