import { deflateRawSync } from "node:zlib";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { concat } from "../../src/protocol/bytes";
import { WIRE_VERSION } from "../../src/protocol/generated/constants";
import { MESSAGE as MESSAGE_LIMIT } from "../../src/protocol/generated/limits";
import { InputQueue } from "../../src/protocol/input";
import { parseLink } from "../../src/protocol/link";
import { Joiner, split } from "../../src/protocol/records";
import { fakeDaemon } from "./fake-daemon.js";

fc.configureGlobal({ seed: 1 });

async function joinAll(records) {
  const joiner = new Joiner();
  let joined;
  for (const record of records) joined = await joiner.push(record);
  return joined;
}

test.each([0, 65_518, 65_519, MESSAGE_LIMIT])("%i bytes survive splitting", async (length) => {
  const bytes = new Uint8Array(length).map((_, index) => index % 251);
  const records = split({ binary: true, bytes });
  expect(records.every((record) => record.length <= 65_535 - 16)).toBe(true);
  expect(Buffer.compare((await joinAll(records)).bytes, bytes)).toBe(0);
});

test("one byte over 1 MiB is refused, plain or deflated", async () => {
  const deflated = (length) => [concat([[5], deflateRawSync(new Uint8Array(length))])];
  const plain = split({ binary: true, bytes: new Uint8Array(MESSAGE_LIMIT + 1) });
  expect((await joinAll(deflated(MESSAGE_LIMIT))).bytes.length).toBe(MESSAGE_LIMIT);
  await expect(joinAll(deflated(MESSAGE_LIMIT + 1))).rejects.toThrow("over 1 MiB");
  await expect(joinAll(plain)).rejects.toThrow("over 1 MiB");
});

test("arbitrary records are joined or refused as garbled", () => {
  const record = fc
    .tuple(fc.nat(9), fc.uint8Array())
    .map(([flags, body]) => concat([[flags], body]));
  return fc.assert(
    fc.asyncProperty(fc.array(record), async (records) => {
      await joinAll(records).catch((error) => expect(error.cause).toBe("garbled"));
    }),
  );
});

test("arbitrary text is refused as a link, with advice", () => {
  const prefix = fc.constantFrom("", "https://relay.test/pair#", "https://relay.test/pair#1.");
  return fc.assert(
    fc.asyncProperty(prefix, fc.string(), async (a, b) => {
      await expect(parseLink(a + b)).rejects.toThrow(/link/);
    }),
  );
});

test("answers find their requests in any order, and a lost channel fails the rest", async () => {
  const { channel, say, hangUp } = fakeDaemon();
  const results = Promise.allSettled([1, 2, 3].map(() => channel.request({ type: "ping" })));
  say({ type: "error", code: "busy", msg: "Later.", reqId: 2 });
  say({ type: "pong", reqId: 1 });
  await new Promise(setImmediate);
  hangUp();
  expect(await results).toMatchObject([
    { value: { type: "pong" } },
    { reason: { code: "busy", message: "Later." } },
    { reason: { code: "lost" } },
  ]);
});

test("an answer of the wrong type fails its request, and the channel goes on", async () => {
  const { channel, say } = fakeDaemon();
  const onAnswer = vi.fn();
  const results = Promise.allSettled([1, 2].map(() => channel.request({ type: "list" }, onAnswer)));
  say({ type: "pong", reqId: 1 });
  say({ type: "sessions", sessions: [], reqId: 2 });
  expect(await results).toMatchObject([
    { reason: { code: "bad_answer" } },
    { value: { sessions: [] } },
  ]);
  expect(onAnswer).toHaveBeenCalledOnce();
});

test("frames are acknowledged once consumed, or at once when nobody wants them", async () => {
  const { channel, say, output, sentOf, settled } = fakeDaemon();
  let consume;
  const data = () => new Promise((resolve) => (consume = resolve));
  channel.request({ type: "read" }, ({ ref }) => channel.subscribe(ref, { data }));
  say({ type: "file", ref: 7, reqId: 1 });
  output(7, "slow");
  output(8, "stray");
  await settled();
  expect(sentOf("ack").map(({ bytes }) => bytes)).toEqual([5]);
  consume();
  await settled();
  expect(sentOf("ack").map(({ bytes }) => bytes)).toEqual([5, 9]);
});

test("input never passes its credit, and all of it arrives in order", () => {
  const step = fc.oneof(fc.uint8Array({ maxLength: 40 }), fc.nat(30));
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      const sent = [];
      let credit = 10;
      const queue = new InputQueue(new Set(), "s", credit, {
        send: (payload) => sent.push(...payload),
        holding() {},
      });
      for (const next of steps) {
        if (typeof next === "number") queue.acknowledge(sent.length, (credit += next));
        else queue.push(next);
        expect(sent.length).toBeLessThanOrEqual(credit);
      }
      queue.acknowledge(0, Infinity);
      expect(sent).toEqual(steps.flatMap((next) => (typeof next === "number" ? [] : [...next])));
      expect(queue.unconfirmed).toBe(sent.length > 0);
    }),
  );
});

test("a paused channel takes in nothing more, and then goes on in order", async () => {
  const daemon = fakeDaemon();
  const seen = [];
  let resume;
  const data = (bytes) => {
    if (seen.push(`${Buffer.from(bytes)}`) > 1) return;
    daemon.channel.pause(new Promise((resolve) => (resume = resolve)));
  };
  daemon.channel.subscribe(1, { data });
  for (const text of "abc") daemon.output(1, text);
  await daemon.settled();
  expect(seen).toEqual(["a"]);
  resume();
  await daemon.settled();
  expect(seen).toEqual(["a", "b", "c"]);
});

test("a listener that throws is logged, and the channel goes on", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const { channel, say, output, ended, sentOf, settled } = fakeDaemon();
  const fault = new TypeError("the app's own");
  const fail = () => {
    throw fault;
  };
  channel.subscribe(1, { data: fail, message: fail, lost: fail });
  channel.subscribe(2, { data: async () => fail(), lost() {} });
  const answers = Promise.allSettled([
    channel.request({ type: "attach" }, fail),
    channel.request({ type: "ping" }),
  ]);
  output(1, "abc");
  output(2, "de");
  say({ type: "exit", ref: 1 });
  say({ type: "attached", ref: 3, reqId: 1 });
  say({ type: "pong", reqId: 2 });
  await settled();
  expect(ended).toEqual([]);
  expect(await answers).toMatchObject([{ reason: fault }, { value: { type: "pong" } }]);
  expect(sentOf("ack").at(-1).bytes).toBe(5);
  channel.close();
  expect(logged.mock.calls.map(([, error]) => error)).toEqual(Array(5).fill(fault));
});

test.each([
  [0, ["daemonOutdated"]],
  [1, []],
  [WIRE_VERSION + 1, ["appOutdated"]],
])("a welcome in version %i ends the channel with %j", async (version, causes) => {
  const { say, settled, ended } = fakeDaemon();
  say({ type: "welcome", version, caps: [] });
  await settled();
  expect(ended).toEqual(causes);
});
