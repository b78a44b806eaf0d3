#!/usr/bin/env node
// The main rows of bench/links in Chromium, beside ssh and mosh on the same link.
//
//   TRANSOM_BIN=target/release bench/rig/link --congestion bbr cell -- node bench/browser.mjs
//
// Options: --rows launch,echo,fetch (also: interrupt, cat) --trials 3 --keys 900
// Needs root, Chromium, openssh-server, mosh and `npm ci` in web/.
// TRANSOM_TRANSPORT=quic measures WebTransport instead of WebSocket.

import { rmSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { PHONE } from "../web/tests/browser/harness/phone.js";
import { scratch, startMachine, startRelay } from "../web/tests/browser/harness/processes.js";
import { fetchFile } from "./browser/fetch.mjs";
import { launch } from "./browser/launch.mjs";
import { startPeers } from "./browser/peers.mjs";
import { cat, echo, interrupt } from "./browser/terminal.mjs";
import { allowOnly, enterServerSide, withBrowser } from "./rig/chromium.mjs";

const MEASURES = { launch, echo, fetch: fetchFile, interrupt, cat };
const TRANSPORT = process.env.TRANSOM_TRANSPORT === "quic" ? "WebTransport" : "WebSocket";
const LOGIN_PROFILE = "sleep 0.15; PS1='$ '\n";

const option = (value) => ({ type: "string", default: value });
const { values, positionals } = parseArgs({
  options: { rows: option("launch,echo,fetch"), trials: option("3"), keys: option("900") },
  allowPositionals: true,
});
const rows = values.rows.split(",");
const [trials, keys] = [positionals[0] ?? values.trials, values.keys].map(Number);
if (!rows.every((row) => Object.hasOwn(MEASURES, row)) || !(trials >= 1 && keys >= 1)) {
  throw new Error(`The rows are ${Object.keys(MEASURES)}; trials and keys are 1 or more.`);
}

enterServerSide();
const directory = scratch();
const relay = await startRelay({ host: process.env.LINK_SERVER_ADDR });
const machine = await startMachine(relay);
const peers = startPeers(join(directory, "ssh"), LOGIN_PROFILE);
try {
  machine.write(".bash_profile", LOGIN_PROFILE);
  // A daemon that had been running for a while would have seen this profile already.
  await machine.transom("down");
  await machine.up();
  await withDevice(PHONE, async (device) => {
    await device.pair(machine);
    await device.page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  });
  console.log(`${process.env.LINK_PROFILE}, ${TRANSPORT}, ${trials} trials, ${keys} keys`);
  for (const row of rows) {
    const results = await MEASURES[row]({ relay, machine, peers, withDevice, trials, keys });
    for (const result of results) console.log(describe(result));
  }
  console.log(`Load: ${loadavg()[0].toFixed(1)}`);
} finally {
  peers.stop();
  await machine.dispose();
  await relay.dispose();
  rmSync(directory, { recursive: true });
}

/** Gives what `use` gives, from a browser that has just started and has the app installed. */
async function withDevice(options, use) {
  // Without this flag, WebTransport takes only a public authority's certificate.
  const args = ["--webtransport-developer-mode"];
  let result;
  await withBrowser({ relay, directory }, { ...options, args }, async (device) => {
    await device.page.addInitScript(allowOnly, TRANSPORT);
    result = await use(device);
  });
  return result;
}

/** A target is a factor and the peer that it applies to. */
function describe({ title, samples, others = {}, targets = {}, rank = 50, unit = "ms" }) {
  const at = (list) => list.toSorted((a, b) => a - b)[Math.floor((list.length * rank - 1) / 100)];
  const parts = Object.entries(others).map(([peer, list]) => `${peer} ${at(list).toFixed(0)}`);
  if (targets[TRANSPORT]) {
    const [most, peer] = targets[TRANSPORT];
    const factor = at(samples) / at(others[peer]);
    parts.push(`${factor.toFixed(2)}x ${peer}, ${factor <= most ? "within" : "MISSES"} ${most}x`);
  }
  return [`${title}: ${at(samples).toFixed(0)} ${unit}`, ...parts].join("; ");
}
