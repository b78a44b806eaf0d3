#!/usr/bin/env node
// What the open list of sessions costs a phone: IP bytes a second, both ways, with 30 sessions of
// which 3 animate their titles and their screens.
//
//   TRANSOM_BIN=target/release bench/rig/link --congestion bbr cell -- node bench/list.mjs [SECONDS]
//
// Needs root, Chromium and `npm ci` in web/. TRANSOM_TRANSPORT=quic measures WebTransport instead
// of WebSocket. Programs that aren't known as agents cost more, since their rows show their screens.

import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { PHONE } from "../web/tests/browser/harness/phone.js";
import { scratch, startMachine, startRelay } from "../web/tests/browser/harness/processes.js";
import { allowOnly, enterServerSide, withBrowser } from "./rig/chromium.mjs";

const SECONDS = Number(process.argv[2] ?? 30);
const TRANSPORT = process.env.TRANSOM_TRANSPORT === "quic" ? "WebTransport" : "WebSocket";
const SESSIONS = 30;
const TOPICS = [
  "Fix the rounding of discounts in the cart",
  "Migrate the invoices table to the new schema",
  "Find out why the nightly export times out",
];
/** For the page's own files and the first lists to have arrived. */
const SETTLING_MS = 8000;

/** Turns a spinner ten times a second, in the title and on the screen, and adds a line each second. */
const SPINNER = String.raw`
frames=(⠋ ⠙ ⠹ ⠸ ⠼ ⠴ ⠦ ⠧ ⠇ ⠏)
for ((turn = 0; ; turn++)); do
  frame=${"${frames[turn % 10]}"}
  if ((turn % 10 == 0)); then
    printf '\r\e[K● Read src/checkout/step-%d.ts (%d lines)\n' $RANDOM $((RANDOM % 900))
    test -z "$2" || printf '\e]7501;state=working:app=%s\a' "$2"
  fi
  printf '\e]0;%s %s\a\r\e[K%s Thinking… (%ds · ↓ %d tokens · esc to interrupt)' \
    $frame "$1" $frame $((turn / 10)) $((turn * 7))
  read -rt 0.1
done`;

enterServerSide();
const directory = scratch();
const relay = await startRelay({ host: process.env.LINK_SERVER_ADDR });
const machine = await startMachine(relay);
try {
  // Without this flag, WebTransport takes only a public authority's certificate.
  const options = { ...PHONE, args: ["--webtransport-developer-mode"] };
  await withBrowser({ relay, directory }, options, measure);
} finally {
  await machine.dispose();
  await relay.dispose();
  rmSync(directory, { recursive: true });
}

async function measure(device) {
  machine.write("spinner", SPINNER);
  for (let index = TOPICS.length; index < SESSIONS; index++) {
    await machine.run("ls -l /usr/bin | head -n 40; exec cat", `Quiet session ${index}`);
  }
  await device.page.addInitScript(allowOnly, TRANSPORT);
  await device.pair(machine);
  console.log(`${process.env.LINK_PROFILE}, ${TRANSPORT}, ${SESSIONS} sessions, ${SECONDS} s each`);

  for (const [name, app, shown] of [
    ["3 agents", "claude-code", "Claude Code"],
    ["3 other programs", "", "Thinking…"],
  ]) {
    const ids = [];
    for (const topic of TOPICS) ids.push(await machine.run(`. ./spinner '${topic}' '${app}'`));
    const rows = device.page.locator(".session-row").filter({ hasText: shown });
    await rows.nth(TOPICS.length - 1).waitFor();
    console.log(`${name}: ${await bytesPerSecond()} B/s`);
    for (const id of ids) await machine.transom("kill", id);
  }
  console.log(`Nothing animated: ${await bytesPerSecond()} B/s`);
}

async function bytesPerSecond() {
  await delay(SETTLING_MS);
  const [before, began] = [carried(), performance.now()];
  await delay(SECONDS * 1000);
  return Math.round(((carried() - before) * 1000) / (performance.now() - began));
}

function carried() {
  const show = ["-n", process.env.LINK_PHONE_NS, "-s", "-j", "link", "show", "wan0"];
  const [{ stats64 }] = JSON.parse(execFileSync("ip", show));
  return stats64.rx.bytes + stats64.tx.bytes;
}
