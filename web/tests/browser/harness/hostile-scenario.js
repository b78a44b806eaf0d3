/** What a hostile relay tries on an app from a static host. Chromium and WebKit both run it. */

import assert from "node:assert/strict";
import { WebSocket } from "ws";
import { startHostileRelay } from "./hostile-relay.js";
import { until } from "./processes.js";
import { staticLink } from "./static-host.js";

const flipped = (bytes) => Buffer.concat([bytes.subarray(0, -1), Buffer.of(bytes.at(-1) ^ 1)]);
/** A lone byte is a refusal by a daemon of that version. */
const NEWER_VERSION = Buffer.of(9);
/** In a link, the secret follows the machine's id and key. */
const SECRET_AT = 48;

/**
 * `phone` drives the browser: `visit(url)`, `reload()`, `press(label)`, `sees(text)`, `send(line)`
 * from the message box, and `evaluate(function)`.
 */
export async function withstandHostileRelay(phone, { relay, machine, host }) {
  const standIn = await startHostileRelay(relay);
  const world = { phone, standIn, machine, host };
  try {
    const link = await machine.pairingLink();
    await pairWithoutSecret(machine, link);
    await phone.visit(staticLink(host, standIn.url, link));
    await pairDespiteIt(world);
    const runCommand = await openShell(world);
    await tamperWithFrames(world, runCommand);
    await forgeHandshakes(world, runCommand);
    await replayEverything(world);

    const frames = standIn.channels.flatMap(({ up, down }) => [...up, ...down]);
    const recorded = Buffer.concat([...frames, ...standIn.pairings.map(({ body }) => body)]);
    const secret = Buffer.from(link.split("#1.")[1], "base64url").subarray(SECRET_AT);
    for (const hidden of [secret, ">> ran"]) assert(!recorded.includes(hidden), "in the clear");

    // The phone still has its keys.
    await assertUntouched(world);
    await phone.reload();
    await runCommand("after the replays");

    // The checks can fail: a page that does come from the stand-in shows both signs.
    await phone.visit(`${standIn.url}/hostile.html`);
    await until(() => phone.evaluate(() => window.hostileMarker), "the marker");
    await until(() => standIn.requested.includes("/called-back"), "the call back");
    await assert.rejects(assertUntouched(world));
  } finally {
    standIn.close();
  }
}

async function assertUntouched({ phone, standIn, host }) {
  const [marked, injected, url] = await phone.evaluate(() => [
    !!window.hostileMarker,
    !!document.querySelector("img[src=x]"),
    location.href,
  ]);
  assert(!marked, "the relay's script has run");
  assert(!injected, "the relay's markup is in the page");
  assert(url.startsWith(host.url), `the relay has led the phone to ${url}`);
  const others = standIn.requested.filter((path) => !/^\/(healthz|api\/pair\/\w+)$/.test(path));
  assert.deepEqual(others, [], "the relay has made the phone fetch these");
}

/** Even a relay that had learnt all of an open link but its secret could not pair a key of its own. */
async function pairWithoutSecret(machine, link) {
  const [address, fields] = link.split("#1.");
  const guess = Buffer.from(fields, "base64url").fill(0, SECRET_AT).toString("base64url");
  await assert.rejects(machine.transom("connect", `${address}#1.${guess}`), /expired|used/);
}

/** Each answer leads to another message than the one before it, so none is seen left over. */
async function pairDespiteIt(world) {
  const { phone, standIn, machine } = world;
  const [forged, unreachable] = ["did not come from your computer", "can't be reached"];
  const redirect = (status) => () => ({ status, headers: { location: "/hostile.html" } });
  const answers = [
    [() => ({}), forged],
    [redirect(302), unreachable],
    [() => ({ body: NEWER_VERSION }), "transom export-app"],
    [redirect(307), unreachable],
    [async (body, forward) => ({ body: await forward(flipped(body)) }), "has been used"],
    [() => ({ status: 500 }), unreachable],
    [async (body, forward) => ({ body: flipped(await forward(body)) }), forged],
    [() => Promise.reject(new Error("dropped")), unreachable],
    [() => ({ body: standIn.pairings.findLast(({ answer }) => answer).answer }), forged],
  ];
  for (const [answer, message] of answers) {
    standIn.onPairing = answer;
    await phone.press("Pair");
    await phone.sees(message).catch(async (cause) => {
      const shown = await phone.evaluate(() => document.body.innerText);
      throw new Error(`After ${answer}, the page shows:\n${shown}`, { cause });
    });
    await assertUntouched(world);
  }
  await phone.press("Pair");
  await phone.sees("New session");
  assert.equal((await machine.json("devices")).length, 1);
}

/** Opens a shell. Returns what runs one more command in it, and checks that each has run once. */
async function openShell(world) {
  const { phone, machine, host } = world;
  const id = await machine.run("PS1='ready$ ' exec bash --norc");
  await phone.visit(`${host.url}#/m/${machine.id}/s/${id}`);
  await phone.sees("ready$");
  let [ran, count] = ["", 0];
  return async (circumstance) => {
    await phone.send(`echo ${++count} >> ran`);
    ran += `${count}\n`;
    await until(() => machine.read("ran").length >= ran.length, `the command ${circumstance}`);
    assert.equal(machine.read("ran"), ran, "each command runs once");
    await assertUntouched(world);
  };
}

/** Failures in a row make the app wait longer and longer, until it is reloaded. */
const restart = (phone) => phone.reload().then(() => phone.sees("ready$"));

/** Sends one command under each fault. The channel must end, and the command run all the same. */
async function tamperWithFrames({ phone, standIn }, runCommand) {
  const faults = [
    ["onUp", (frame) => [flipped(frame)]],
    ["onUp", (frame) => [frame, frame]],
    ["onUp", () => []],
    ["onDown", (frame) => [flipped(frame)]],
    ["onDown", (frame) => [frame, frame]],
    ["onDown", () => []],
    ["onDown", () => [standIn.page]],
    ["onDown", (_, socket) => (socket.close(4404, standIn.markup), [])],
  ];
  for (const [number, [hook, fault]] of faults.entries()) {
    if (number > 0 && number % 3 === 0) await restart(phone);
    let tampered;
    standIn[hook] = (frame, socket) => fault(frame, (tampered = socket));
    await runCommand(`after ${fault}`);
    const hasEnded = () => tampered?.readyState === WebSocket.CLOSED;
    await until(hasEnded, `the channel's end after ${fault}`);
  }
}

/**
 * Forges every handshake until the phone shows an error. Forging only the next would not do: that
 * may be the channel for files, whose failure changes nothing.
 */
async function forgeHandshakes({ phone, standIn }, runCommand) {
  const recorded = standIn.channels.find(({ down }) => down[0]).down[0];
  const forgeries = [
    [flipped, "Bad answer"],
    [() => recorded, "Bad answer"],
    [() => Buffer.from('\x01{"status":"revoked"}'), "Bad answer"],
    [() => NEWER_VERSION, "Upgrade the app"],
  ];
  for (const [forge, message] of forgeries) {
    await restart(phone);
    standIn.onHandshake = (frame) => [forge(frame)];
    standIn.cutChannels();
    await phone.sees(message);
    standIn.onHandshake = undefined;
    await runCommand(`after ${forge}`);
  }
}

async function replayEverything({ standIn, machine }) {
  for (const { path, body } of standIn.pairings) await standIn.post(path, body);
  assert.equal((await machine.json("devices")).length, 1, "a replayed pairing adds no device");

  const used = standIn.channels.filter(({ up }) => up.length > 1);
  assert(used.length > 5, "channels were recorded");
  for (const received of await Promise.all(used.map(standIn.replay))) {
    // The daemon answers the first message, under keys that the relay can't derive. A channel
    // would go on with `welcome`.
    assert.equal(received.length, 1, "the frames that answer a replayed channel");
  }
}
