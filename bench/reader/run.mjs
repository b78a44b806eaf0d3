// Times a tap on a file's name, in Chromium with its CPU slowed. See docs/files.md.

import * as fs from "node:fs";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { PHONE, launchChromium, openDevice } from "../../web/tests/browser/harness/phone.js";
import { startMachine, startRelay } from "../../web/tests/browser/harness/processes.js";
import { startDelay, startPlainServer } from "./network.mjs";

const { values } = parseArgs({
  options: {
    rtt: { type: "string", default: "80" },
    slowdown: { type: "string", default: "4" },
    runs: { type: "string", default: "7" },
  },
});
const [rtt, rate, runs] = [values.rtt, values.slowdown, values.runs].map(Number);
const PEER_LIMIT_MS = 20_000;
const SIZES = { "1 KB": 1000, "8 MiB": 8 << 20 };

/** The project's own TypeScript, repeated up to `size` bytes. */
function sourceText(size) {
  const root = join(import.meta.dirname, "../../web/src");
  const names = fs.readdirSync(root, { recursive: true }).filter((name) => name.endsWith(".ts"));
  const text = names.sort().map((name) => fs.readFileSync(join(root, name), "utf8"));
  return Buffer.alloc(size, text.join(""));
}

/** Runs in the page: notes long tasks, and the frame that first shows text after a tap. */
function observe() {
  window.longTasks = [];
  new PerformanceObserver((list) => window.longTasks.push(...list.getEntries())).observe({
    type: "longtask",
  });
  const onTap = ({ timeStamp }) => {
    window.longTasks.length = 0;
    window.firstText = new Promise((resolve) => {
      const check = () => {
        if (!document.querySelector(".reader .cm-line")?.textContent)
          return requestAnimationFrame(check);
        // A message that is posted in a frame's callback arrives once that frame is painted.
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve(performance.now() - timeStamp);
        port2.postMessage(0);
      };
      requestAnimationFrame(check);
    });
  };
  addEventListener("pointerup", onTap, true);
}

/** The longest tasks that began before `time` by the page's clock, and after it. */
async function longestTasks(page, time) {
  const tasks = await page.evaluate(() => window.longTasks.map((task) => task.toJSON()));
  const longest = (wanted) => Math.max(0, ...tasks.filter(wanted).map(({ duration }) => duration));
  return {
    during: longest(({ startTime }) => startTime < time),
    after: longest(({ startTime }) => startTime >= time),
  };
}

async function tap(device, name) {
  const { page } = device;
  await page.locator(".path-underlines > span").first().waitFor();
  // A person takes longer than this to see a name and reach for it.
  await page.waitForTimeout(1500);
  await device.tapText(name);
  const began = Date.now();
  const first = await page.evaluate(() => window.firstText);
  // Polling from outside would itself keep the slowed page busy.
  const readAt = await page.evaluate(() => {
    const isRead = () => !document.querySelector(".code-progress");
    return new Promise((resolve) => {
      const check = () => isRead() && resolve(performance.now());
      new MutationObserver(check).observe(document.body, { childList: true, subtree: true });
      check();
    });
  });
  const all = Math.max(first, Date.now() - began);
  await page.waitForTimeout(1000);
  const longest = await longestTasks(page, readAt);
  await page.goBack();
  return { first, all, ...longest };
}

/** The peer: Chromium's own view of the same file, from a bare HTTP server. */
async function navigate(url) {
  const peer = await distantDevice();
  await peer.page.goto(new URL(".bash_profile", url).href);
  await peer.devtools("Emulation.setCPUThrottlingRate", { rate });
  const painted = peer.page.waitForEvent("console", { predicate: isPaint, timeout: PEER_LIMIT_MS });
  await peer.page.addInitScript(() => {
    new PerformanceObserver((list) => {
      const [paint] = list.getEntriesByName("first-contentful-paint");
      if (paint) console.log(`painted ${paint.startTime}`);
    }).observe({ type: "paint" });
  });
  await peer.page.goto(url, { waitUntil: "commit" });
  const first = await painted.then(
    (message) => Number(message.text().split(" ")[1]),
    () => Infinity,
  );
  // It would go on laying out a large file for minutes.
  await peer.close();
  return { first };
}

const isPaint = (message) => message.text().startsWith("painted ");

function summarise(samples) {
  const sorted = (key) => samples.map((sample) => Math.round(sample[key])).sort((a, b) => a - b);
  const both = (key) =>
    key in samples[0] ? `${sorted(key)[samples.length >> 1]} / ${sorted(key).at(-1)}` : "";
  return {
    "first text": both("first"),
    "all read": both("all"),
    "longest task until then": both("during"),
    "in the next second": both("after"),
  };
}

const relay = await startRelay();
const machine = await startMachine(relay);
const delay = await startDelay(rtt / 2);
const plain = await startPlainServer(machine.home);
const browser = await launchChromium(relay);
const results = {};
const record = (name, sample) => (results[name] ??= []).push(sample);

async function distantDevice() {
  const proxy = { server: delay.url, bypass: "<-loopback>" };
  const device = await openDevice(browser, relay, { ...PHONE, proxy });
  await device.page.addInitScript(observe);
  return device;
}

try {
  const device = await distantDevice();
  await device.pair(machine);
  await device.devtools("Emulation.setCPUThrottlingRate", { rate });
  const id = await machine.run("echo first.ts; echo later.ts; exec cat");
  await device.open(machine, id, "later.ts");
  for (const [label, size] of Object.entries(SIZES)) {
    for (const name of ["first.ts", "later.ts"]) machine.write(name, sourceText(size));
    for (let run = 0; run < runs; run++) {
      // A reload empties the reader's cache, and makes the viewer's code cold again.
      await device.page.reload();
      record(`${label}, first tap`, await tap(device, "first.ts"));
      record(`${label}, later tap`, await tap(device, "later.ts"));
    }
    record(`${label}, Chromium alone`, await navigate(`${plain.url}/first.ts`));
  }
  console.log(`Chromium ${browser.version()}, ${cpus().length} x ${cpus()[0].model}`);
  console.log(`Round trip ${rtt} ms, CPU slowed ${rate}x, load average ${loadavg()[0].toFixed(1)}`);
  console.log("Milliseconds, median / worst. Tasks under 50 ms count as 0.");
  console.log(`Chromium alone runs once, and counts as Infinity after ${PEER_LIMIT_MS} ms.`);
  console.table(
    Object.fromEntries(Object.entries(results).map(([name, all]) => [name, summarise(all)])),
  );
} finally {
  await browser.close();
  for (const server of [delay, plain]) server.close();
  await machine.dispose();
  await relay.dispose();
}
