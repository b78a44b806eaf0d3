// Times key echo in Chromium beside an upload, across bench/rig/link. See docs/notifications.md.

import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:net";
import { loadavg } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { PHONE, launchChromium, openDevice } from "../../web/tests/browser/harness/phone.js";
import { startMachine, startRelay } from "../../web/tests/browser/harness/processes.js";

const BYTES = 20e6;
const { LINK_SERVER_NS, LINK_SERVER_ADDR, LINK_PHONE_NS, LINK_SHAPE } = process.env;
if (!LINK_SHAPE) throw new Error("Run it as: bench/rig/link cell -- node bench/notify/upload.mjs");
if (process.argv[2] !== "inside") {
  const self = [process.execPath, import.meta.filename, "inside"];
  execFileSync("ip", ["netns", "exec", LINK_SERVER_NS, ...self], { stdio: "inherit" });
  process.exit();
}

/** Runs in the page: notes the time from each key to the change that it makes on the screen. */
function observe() {
  let pressedAt;
  addEventListener("keydown", ({ timeStamp }) => (pressedAt = timeStamp), true);
  const rows = document.querySelector(".xterm-rows");
  let shown = rows.textContent.trim();
  new MutationObserver(() => {
    if (rows.textContent.trim() !== shown) window.echoed(performance.now() - pressedAt);
    shown = rows.textContent.trim();
  }).observe(rows, { childList: true, subtree: true, characterData: true });
}

let keys = 0;

/** Types until `work` is done. */
async function typeDuring(page, work) {
  const [began, times] = [performance.now(), []];
  let seconds;
  const ended = work.finally(() => (seconds = (performance.now() - began) / 1000));
  while (!seconds) {
    await page.evaluate(() => void (window.echo = new Promise((done) => (window.echoed = done))));
    await page.keyboard.press(keys++ % 2 ? "Backspace" : "x");
    times.push(await page.evaluate(() => window.echo));
    await delay(150);
  }
  await ended;
  times.sort((a, b) => a - b);
  const at = (share) => Math.round(times[Math.floor(times.length * share)]);
  return { keys: times.length, "p50 ms": at(0.5), "p90 ms": at(0.9), seconds: Math.round(seconds) };
}

/** The peer: the same file down a bare TCP connection. */
async function sendPlainly(path) {
  const server = createServer().listen(0, LINK_SERVER_ADDR);
  await once(server, "listening");
  const script = `cat ${path} > /dev/tcp/${LINK_SERVER_ADDR}/${server.address().port}`;
  spawn("ip", ["netns", "exec", LINK_PHONE_NS, "bash", "-c", script]);
  const [socket] = await once(server, "connection");
  await once(socket.resume(), "end");
  server.close();
}

const relay = await startRelay({ host: LINK_SERVER_ADDR });
const machine = await startMachine(relay);
const chromium = process.env.TRANSOM_CHROMIUM ?? "chromium";
const launcher = `#!/bin/sh\nexec ip netns exec ${LINK_PHONE_NS} ${chromium} "$@"\n`;
chmodSync((process.env.TRANSOM_CHROMIUM = machine.write("chromium", launcher)), 0o755);
const browser = await launchChromium(relay);
try {
  const phone = await (await openDevice(browser, relay, PHONE)).pair(machine);
  const { page } = phone;
  const file = machine.write("video.mp4", randomBytes(BYTES));
  await phone.open(machine, await machine.run("printf ready:; cat"), "ready");
  await phone.press("Keyboard");
  await page.evaluate(observe);

  const upload = async () => {
    await page.locator("input[type=file][multiple]").setInputFiles(file);
    const isDone = () => document.querySelector(".compose textarea").value.includes("video");
    await page.waitForFunction(isDone, undefined, { polling: 500, timeout: 0 });
  };
  console.table({
    idle: await typeDuring(page, delay(10_000)),
    "beside an upload": await typeDuring(page, upload()),
    "beside plain TCP": await typeDuring(page, sendPlainly(file)),
  });
  console.log(`round trip ${JSON.parse(LINK_SHAPE).rtt_ms} ms, load average ${loadavg()[0]}`);
} finally {
  await browser.close();
  await machine.dispose();
  await relay.dispose();
}
