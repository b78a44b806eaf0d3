// Times the Changes page on a large change, beside `git diff` over ssh. See docs/review.md.
//
//   TRANSOM_BIN=target/release bench/rig/link --congestion bbr cell -- node bench/reader/changes.mjs
//
// Needs root, Chromium, git, OpenSSH's client and server, and `npm ci` in web/.

import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { parseArgs } from "node:util";
import { PHONE } from "../../web/tests/browser/harness/phone.js";
import { scratch, startMachine, startRelay } from "../../web/tests/browser/harness/processes.js";
import { makeRepository } from "../../web/tests/browser/reader/repository.js";
import { enterServerSide, paintOf, withBrowser } from "../rig/chromium.mjs";
import { connectSsh } from "../rig/ssh.mjs";

const { values } = parseArgs({
  options: {
    runs: { type: "string", default: "9" },
    "scroll-seconds": { type: "string", default: "30" },
  },
});
const SIZES = [200, 2000];
/** Each file has 10 hunks, in which 5 lines replace 5 others: 100 changed lines. */
const [HUNKS, REPLACED] = [10, 5];
const SLOWDOWN = 4;
/** A brisk fling, kept up. */
const PIXELS_A_SECOND = 4000;
const JUMPS = 20;

enterServerSide();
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
  const ssh = connectSsh(join(directory, "ssh"), ["-C"]);
  const changes = [];
  for (const size of SIZES) changes.push(await makeChange(size));
  await device.pair(machine);
  // Git compares the content of a file that is as new as its index, which is not the usual case.
  await delay(2000);

  for (const kind of ["working", "branch"]) {
    for (let run = 0; run < Number(values.runs); run++) {
      for (const { size, root, id } of changes) {
        await openFiles(device, id);
        record(`${kind} ${size}`, await timeFirstDiff(device, kind));
        const [first, all] = await timeSsh(ssh, root, kind === "branch" ? ["main...HEAD"] : []);
        record(`ssh first ${kind} ${size}`, first);
        record(`ssh all ${kind} ${size}`, all);
      }
    }
    if (kind === "branch") break;
    for (const { size, id, commit } of changes) {
      await openFiles(device, id);
      await timeFirstDiff(device, kind);
      await scroll(device, size);
      commit("the change", {});
    }
  }
  report();
}

/** A repository on a branch with `size` files changed and not staged, and a session in it. */
async function makeChange(size) {
  const files = (isChanged) =>
    Object.fromEntries(
      Array.from({ length: size }, (_, file) => [
        `src/part${Math.floor(file / 20)}/orders${file}.ts`,
        sourceOf(file, isChanged),
      ]),
    );
  const repository = makeRepository(machine, `change${size}`, files(false));
  repository.git("switch", "--create", "topic");
  repository.write(files(true));
  const id = await machine.run(`cd ${repository.root}; echo ready; exec cat`);
  return { ...repository, size, id };
}

/** TypeScript with lines that differ, most of which wrap on a phone. */
function sourceOf(file, isChanged) {
  const functions = Array.from({ length: HUNKS }, (_, hunk) => {
    const statements = Array.from({ length: 20 }, (_, line) => {
      const name = (((file * 1009 + hunk * 31 + line) * 2654435761) >>> 0).toString(36);
      const isNew = isChanged && line >= 8 && line < 8 + REPLACED;
      return `  const v${name} = await store.${isNew ? "fetch" : "load"}("${name}", id + ${line});\n`;
    });
    return `export async function step${hunk}(id: number) {\n${statements.join("")}}\n`;
  });
  return functions.join("\n");
}

/** The times to the first hunk, and to the end. Nothing is drawn. */
async function timeSsh([program, ...args], root, range) {
  const start = performance.now();
  const child = spawn(program, [...args, "git", "-C", root, "diff", ...range]);
  let first;
  child.stdout.on("data", (bytes) => (first ??= bytes.includes("\n@@") ? performance.now() : null));
  const [code] = await once(child, "close");
  if (code !== 0 || !first) throw new Error("git diff over ssh gave no diff.");
  return [first - start, performance.now() - start];
}

/** Loads the app anew, so that each run pays for the page's code. */
async function openFiles(device, id) {
  await device.page.goto("about:blank");
  await device.open(machine, id, "ready");
  await device.press("Files");
  // A person takes about this long to find the next button.
  await delay(1000);
}

/** From the tap that asks for the comparison to the first painted frame with a line of a diff. */
async function timeFirstDiff({ page }, kind) {
  let button = page.getByRole("tab", { name: "Changes" });
  if (kind === "branch") {
    await button.tap();
    button = page.getByRole("button", { name: "Review the branch" });
    await button.waitFor();
    await delay(1000);
  }
  await page.evaluate(`{
    addEventListener("pointerup", ({ timeStamp }) => {
      window.shown = (${paintOf})({ selector: ".change-row" }).then((time) => time - timeStamp);
    }, { capture: true, once: true });
  }`);
  await button.tap();
  const time = await page.evaluate(() => window.shown);
  // The rest of the list must not load beside the next measurement.
  await page.locator(".change-totals .change-counts").waitFor();
  return time;
}

/** Scrolls steadily from the top, and then jumps through the whole page as a scroll bar does. */
async function scroll(device, size) {
  const { page } = device;
  const list = page.locator(".changes");
  await device.devtools("Emulation.setCPUThrottlingRate", { rate: SLOWDOWN });
  await page.evaluate(() => {
    window.tasks = [];
    const note = (found) => window.tasks.push(...found.getEntries().map((task) => task.duration));
    new PerformanceObserver(note).observe({ type: "longtask" });
  });
  const distance = PIXELS_A_SECOND * Number(values["scroll-seconds"]);
  // Headless Chromium ignores this gesture if it is a finger's.
  const gesture = { x: 200, y: 600, yDistance: -distance, gestureSourceType: "mouse" };
  await device.devtools("Input.synthesizeScrollGesture", { ...gesture, speed: PIXELS_A_SECOND });
  const scrolled = await list.evaluate(({ scrollTop }) => scrollTop);
  if (scrolled < distance / 2) throw new Error(`The page scrolled only ${scrolled} px.`);
  for (let jump = 1; jump <= JUMPS; jump++) {
    await list.evaluate((list, part) => list.scrollTo(0, part * list.scrollHeight), jump / JUMPS);
    await delay(700);
  }
  await page.locator(".change-row .tok-keyword").first().waitFor();
  samples[`tasks ${size}`] = await page.evaluate(() => window.tasks);
  await device.devtools("Emulation.setCPUThrottlingRate", { rate: 1 });
}

function report() {
  const sorted = (name) => samples[name].map(Math.round).sort((a, b) => a - b);
  const median = (name) => sorted(name)[samples[name].length >> 1];
  const { rtt_ms: rtt } = JSON.parse(process.env.LINK_SHAPE);
  console.log(`${process.env.LINK_PROFILE}, round trip ${rtt} ms, ${values.runs} runs`);
  console.log(`${cpus().length} x ${cpus()[0].model}, load average ${loadavg()[0].toFixed(1)}`);
  const [firstDiffs, scrolling] = [{}, {}];
  for (const size of SIZES) {
    for (const kind of ["working", "branch"]) {
      const name = `${kind} ${size}`;
      const target = size === SIZES[0] ? 1000 : median(`${kind} ${SIZES[0]}`);
      firstDiffs[`${size} files, ${kind}`] = {
        median: median(name),
        worst: sorted(name).at(-1),
        target,
        met: median(name) <= target,
        "ssh, first hunk": median(`ssh first ${name}`),
        "ssh, all": median(`ssh all ${name}`),
      };
    }
    const tasks = sorted(`tasks ${size}`);
    const over = tasks.filter((duration) => duration > 100).length;
    scrolling[`${size} files`] = {
      // The browser reports no shorter ones.
      "longest task": tasks.at(-1) ?? "under 50",
      "over 50": tasks.length,
      "over 100": over,
      met: over === 0,
    };
  }
  console.log("From the tap to the first diff, ms");
  console.table(firstDiffs);
  console.log(`Scrolling at a ${SLOWDOWN}x CPU slowdown, ms`);
  console.table(scrolling);
}
