import fc from "fast-check";
import { expect, test } from "vitest";
import { raceTransports } from "../../src/client/race-transports";
import { Disconnected } from "../../src/protocol/errors";
import { FrameSplitter, withLength } from "../../src/protocol/relay-framing";

test("frames come out whole however the stream is cut", () => {
  const cuts = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1 });
  const property = fc.property(fc.array(fc.uint8Array()), cuts, (frames, sizes) => {
    let rest = Uint8Array.from(frames.flatMap((frame) => [...withLength(frame)]));
    const [splitter, split] = [new FrameSplitter(), []];
    for (let turn = 0; rest.length > 0; turn++) {
      const size = sizes[turn % sizes.length];
      splitter.push(rest.subarray(0, size));
      rest = rest.subarray(size);
      for (let frame; (frame = splitter.next());) split.push(frame);
    }
    expect(split).toEqual(frames);
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  [[0xff, 0xff, 0x11, 0x34], "machineOffline"],
  [[0xff, 0xff, 0x03, 0xe8], "dropped"],
  [[0x00, 0x10, 0x00, 0x01], "garbled"],
])("the word %j ends the channel as %s", (word, cause) => {
  const splitter = new FrameSplitter();
  splitter.push(Uint8Array.from(word));
  expect(() => splitter.next()).toThrow(cause);
});

test("the race closes its loser, and gives up a way that opens but carries nothing", async () => {
  const losers = [];
  const dud = async () => ({ receive: () => Promise.reject(new Disconnected("dropped")) });
  const slow = (_, signal) => {
    losers.push(signal);
    return new Promise((resolve) => setTimeout(resolve, 0, { receive: async () => "frame" }));
  };
  const dial = raceTransports(dud, slow);
  const outcomes = [];
  for (let turn = 0; turn < 4; turn++) {
    const transport = await dial("machine", new AbortController().signal);
    outcomes.push(await transport.receive().catch((error) => error.cause));
  }
  expect(outcomes).toEqual(["dropped", "dropped", "dropped", "frame"]);
  expect(losers.map((signal) => signal.aborted)).toEqual([true, true, true, false]);
});
