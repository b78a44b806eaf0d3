import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { dialEarly } from "../../src/client/early-dial";
import { ReconnectingChannel } from "../../src/client/reconnecting-channel";
import { statusOf } from "../../src/client/connection-status";
import { Disconnected } from "../../src/protocol/errors";
import { fakeDaemon } from "./fake-daemon.js";

const PATIENCE = 1800;
const pass = (ms) => vi.advanceTimersByTimeAsync(ms);
let dials;
let connection;

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  dials = [];
  const open = (observer, signal) =>
    new Promise((resolve, reject) =>
      dials.push({
        signal,
        refuse: (cause) => reject(new Disconnected(cause)),
        accept() {
          const daemon = fakeDaemon(observer);
          resolve(daemon.channel);
          return daemon;
        },
      }),
    );
  connection = new ReconnectingChannel(open, PATIENCE);
});
afterEach(() => vi.useRealTimers());

async function connect() {
  const daemon = dials.at(-1).accept();
  await pass(0);
  expect(connection.state.value).toBe("online");
  return daemon;
}

test("it never stops retrying, never waits over 5 s, and names the latest cause", async () => {
  for (let attempt = 1; attempt < 80; attempt++) {
    expect(dials.length).toBe(attempt);
    const cause = attempt % 2 ? "relayDown" : "machineOffline";
    dials.at(-1).refuse(cause);
    await pass(5000);
    expect(connection.state.value).toBe(cause);
  }
});

test("a dial that hangs is given up and made again", async () => {
  await pass(10_001);
  expect(dials.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  expect(connection.state.value).toBe("relayDown");
});

test("a revoked device stops dialling, and is told so even while offline", async () => {
  const waiting = connection.ready().catch((error) => error.code);
  dials[0].refuse("revoked");
  await pass(60_000);
  connection.wake();
  expect(dials.length).toBe(1);
  expect(await waiting).toBe("revoked");
  await expect(connection.ready()).rejects.toThrow("This device was revoked.");
  expect(statusOf(connection.state.value, false).label).toBe("Access revoked");
});

test("an idle channel is pinged within 25 s", async () => {
  const daemon = await connect();
  await pass(15_001);
  expect(daemon.sentOf("ping").length).toBe(1);
});

test("a socket that is dead after waking is replaced", async () => {
  const dead = await connect();
  connection.wake();
  expect(dials.length).toBe(2);
  await pass(800);
  expect([connection.state.value, dials.length]).toEqual(["stalled", 2]);
  const fresh = await connect();
  expect(dead.channel.closed).toBe(true);
  expect(connection.channel.value).toBe(fresh.channel);
});

test("a socket that is alive after waking is kept, even if a new one is refused", async () => {
  const alive = await connect();
  connection.wake();
  dials[1].refuse("busy");
  await pass(100);
  alive.say({ type: "pong" });
  await pass(5000);
  expect([connection.state.value, alive.channel.closed, dials.length]).toEqual([
    "online",
    false,
    2,
  ]);
});

test("a slow channel is kept: any output counts as life, though no pong has come", async () => {
  const slow = await connect();
  slow.channel.send({ type: "list" });
  await pass(3000);
  expect(connection.state.value).toBe("stalled");
  slow.output(1, "x");
  await pass(0);
  expect([connection.state.value, slow.channel.closed]).toEqual(["online", false]);
  expect(dials[1].signal.aborted).toBe(true);
});

test("an early dial serves its machine once, and is closed if nobody wants it", async () => {
  const [signals, sent] = [[], []];
  const dial = async (id, signal) => ({
    name: id + signals.push(signal),
    send: (it) => sent.push(it),
  });
  const attempt = new AbortController();
  const early = dialEarly(dial, "a");
  // Reading the keys and beginning the handshake take a while.
  await pass(1000);
  const made = await Promise.all(["b", "a", "a"].map((id) => early(id, attempt.signal, "first")));
  expect([made.map(({ name }) => name), sent]).toEqual([["b2", "a1", "a3"], ["first"]]);
  dialEarly(dial, "unpaired");
  await pass(5000);
  expect([signals[0].aborted, signals[3].aborted]).toEqual([false, true]);
  attempt.abort();
  expect(signals[0].aborted).toBe(true);
});

test("a long upload is given time", async () => {
  const { channel } = await connect();
  channel.send({ type: "submit", text: "x".repeat(60_000) });
  await pass(8000);
  expect([connection.state.value, dials.length]).toEqual(["online", 1]);
});

test("a channel that is dropped as soon as it opens is not redialled in a tight loop", async () => {
  for (let tick = 0; tick < 200; tick++) {
    const count = dials.length;
    await pass(100);
    if (tick === 0 || dials.length > count) {
      const daemon = dials.at(-1).accept();
      await daemon.settled();
      daemon.hangUp();
      await daemon.settled();
    }
  }
  expect(dials.length).toBeGreaterThan(3);
  expect(dials.length).toBeLessThan(15);
});
