// Times a 4 MB photo from the picker to the message box in Chromium, beside its original and ssh.
//
//   TRANSOM_BIN=target/release bench/rig/link cell -- node bench/notify/photo.mjs [TRIALS] [JPEG]
//
// Needs root, Chromium, sshd and `npm ci` in web/. Without a JPEG, make-photo.mjs makes one. Every
// trial is the first upload of a page that has just loaded, and the picker closes as soon as it has
// opened, so the file channel's dial and the worker's start are in the time. An original goes once.

import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, statSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { PHONE } from "../../web/tests/browser/harness/phone.js";
import { scratch, startMachine, startRelay } from "../../web/tests/browser/harness/processes.js";
import { allowOnly, enterServerSide, withBrowser } from "../rig/chromium.mjs";
import { connectSsh } from "../rig/ssh.mjs";
import { makePhoto } from "./make-photo.mjs";

const TRIALS = Number(process.argv[2] ?? 5);
let photo = process.argv[3];

enterServerSide();
const directory = scratch();
const relay = await startRelay({ host: process.env.LINK_SERVER_ADDR });
const machine = await startMachine(relay);
const rows = {};
try {
  const session = await machine.run("echo ready; exec cat");
  let copy;
  for (const transport of ["WebSocket", "WebTransport"]) {
    // Without this flag, WebTransport takes only a public authority's certificate.
    const options = { ...PHONE, baseURL: relay.url, args: ["--webtransport-developer-mode"] };
    await withBrowser({ relay, directory }, options, async (device) => {
      const make = async () => Buffer.from(await device.page.evaluate(makePhoto, 4e6), "base64");
      photo ??= machine.write("IMG_0001.jpg", await make());
      copy = await measure(device, transport, session);
    });
  }
  const ssh = connectSsh(join(directory, "ssh"), []);
  report("ssh, the original", photo, [timeSsh(ssh, photo)]);
  const trials = Array.from({ length: TRIALS }, () => timeSsh(ssh, copy));
  report("ssh, the smaller copy", copy, trials);
  console.table(rows);
  console.log(`${process.env.LINK_PROFILE}, ${TRIALS} trials, load ${loadavg()[0].toFixed(1)}`);
} finally {
  await machine.dispose();
  await relay.dispose();
  rmSync(directory, { recursive: true });
}

/** Returns the path of the smaller copy. */
async function measure(device, transport, session) {
  const { page } = device;
  await page.addInitScript(allowOnly, transport);
  if (transport === "WebSocket") await device.pair(machine);
  await device.open(machine, session, "ready");
  await page.evaluate(() => navigator.serviceWorker.ready);
  const trials = [];
  while (trials.length < TRIALS) {
    await page.getByRole("textbox", { name: "Message" }).fill("");
    await page.reload();
    await device.shows("ready");
    await device.press("Attach a file");
    const chooser = page.waitForEvent("filechooser");
    await device.press("Choose photos or files");
    await page.evaluate(watchUpload, "change");
    await (await chooser).setFiles(photo);
    trials.push(await page.evaluate(() => window.uploaded));
  }
  const copy = trials[0].path;
  report(`${transport}, made smaller`, copy, trials);

  await page.evaluate(watchUpload, "click");
  await page.getByRole("button", { name: "Use original" }).tap();
  const original = await page.evaluate(() => window.uploaded);
  if (!readFileSync(original.path).equals(readFileSync(photo))) throw new Error("It differs.");
  report(`${transport}, the original`, photo, [original]);
  return copy;
}

/** Runs in the page: `window.uploaded` gives the times from the next event of this type. */
function watchUpload(type) {
  const box = document.querySelector(".compose textarea");
  const before = box.value;
  let began, firstBytesMs;
  addEventListener(type, ({ timeStamp }) => (began = timeStamp), { capture: true, once: true });
  window.uploaded = new Promise((resolve) => {
    const timer = setInterval(() => {
      const ms = performance.now() - began;
      if (document.querySelector(".uploads progress")?.value > 0) firstBytesMs ??= ms;
      if (box.value === before) return;
      clearInterval(timer);
      resolve({ ms, firstBytesMs, path: box.value.trim() });
    }, 10);
  });
}

/** On a connection that is already open, which is less than `scp` has to do. */
function timeSsh([program, ...args], file) {
  const [input, began] = [readFileSync(file), performance.now()];
  const { status } = spawnSync(program, [...args, `cat > ${join(directory, "sent")}`], { input });
  if (status !== 0) throw new Error("ssh failed.");
  return { ms: performance.now() - began };
}

function report(name, file, trials) {
  const seconds = (field, share) => {
    const sorted = trials.map((trial) => trial[field]).sort((a, b) => a - b);
    return Math.round(sorted[Math.floor((sorted.length - 1) * share)] / 10) / 100;
  };
  rows[name] = {
    kB: Math.round(statSync(file).size / 1000),
    "median s": seconds("ms", 0.5),
    "longest s": seconds("ms", 1),
    ...(trials[0].firstBytesMs && { "first bytes acknowledged s": seconds("firstBytesMs", 0.5) }),
  };
}
