/** Repeats and first frames, from their bytes up to the two transports that use them. */

import { readFileSync } from "node:fs";
import fc from "fast-check";
import { afterEach, describe, expect, test, vi } from "vitest";
import { websocketDialler } from "../../src/platform/transports/websocket";
import { webTransportDialler } from "../../src/platform/transports/webtransport";
import { concat, fromHex, toHex, utf8 } from "../../src/protocol/bytes";
import { REPEATS } from "../../src/protocol/generated/constants";
import { encodeFirstFrame, withLength } from "../../src/protocol/relay-framing";
import { Merger, Repeater, decodeRepeat, encodeRepeat } from "../../src/protocol/repeats";

const { relay } = JSON.parse(readFileSync(new URL("../../../spec/vectors.json", import.meta.url)));
const { signal } = new AbortController();

afterEach(() => vi.unstubAllGlobals().useRealTimers());

test("repeats and first frames match their vectors", () => {
  const repeat = { offset: relay.repeatOffset, bytes: fromHex(relay.repeatBytes) };
  expect(toHex(encodeRepeat(repeat))).toBe(relay.repeat);
  expect(decodeRepeat(fromHex(relay.repeatOnUplink).subarray(8))).toEqual(repeat);
  expect(encodeFirstFrame(fromHex(relay.firstFrame))).toBe(relay.firstFrameWord);
  for (const length of [0, 8, 9 + REPEATS.bytes])
    expect(decodeRepeat(new Uint8Array(length))).toBeUndefined();
});

test("repeats in any order and number leave the stream as it is", () => {
  const stream = Uint8Array.from({ length: 250 }, (_, index) => index);
  const steps = fc.array(fc.tuple(fc.boolean(), fc.nat(200), fc.nat(40)), { size: "large" });
  const holds = (chosen) => {
    const [merger, given] = [new Merger(), []];
    let streamed = 0;
    for (const [isRepeat, offset, length] of [...chosen, [false, 0, stream.length]]) {
      const bytes = stream.subarray(isRepeat ? offset : streamed).subarray(0, length);
      given.push(...(isRepeat ? merger.onRepeat({ offset, bytes }) : merger.onStreamed(bytes)));
      if (!isRepeat) streamed += bytes.length;
    }
    expect(concat(given)).toEqual(stream);
  };
  fc.assert(fc.property(steps, holds), { seed: 1 });
});

test("only small writes are repeated, and only for a while after a key", () => {
  vi.useFakeTimers();
  const sent = [];
  const repeater = new Repeater((repeat) => sent.push(repeat));
  const write = (...parts) => {
    for (const part of parts) repeater.onWritten(utf8(part));
    vi.advanceTimersByTime(REPEATS.delayMs);
  };
  write("idle");
  repeater.hurry();
  write("k", "ey");
  write("x".repeat(REPEATS.bytes), "x");
  write("ack");
  vi.advanceTimersByTime(REPEATS.hurryMs);
  write("ping");
  expect(sent).toEqual([
    { offset: 4, bytes: utf8("key") },
    { offset: 1008, bytes: utf8("ack") },
  ]);
});

test("over WebTransport, a frame comes once, from the datagram or the stream", async () => {
  const [stream, datagrams] = [new TransformStream(), new TransformStream()];
  vi.stubGlobal(
    "WebTransport",
    class {
      ready = Promise.resolve();
      closed = new Promise(() => {});
      datagrams = { readable: datagrams.readable, writable: new WritableStream() };
      createBidirectionalStream = () => ({
        readable: stream.readable,
        writable: new WritableStream(),
      });
    },
  );
  const transport = await webTransportDialler("https://relay.test")("machine", signal);
  const [toStream, toDatagrams] = [stream, datagrams].map((it) => it.writable.getWriter());
  const [one, two] = [utf8("one"), utf8("two")];
  toDatagrams.write(Uint8Array.of(1, 2, 3));
  toDatagrams.write(encodeRepeat({ offset: 0, bytes: withLength(one) }));
  toDatagrams.close();
  expect(await transport.receive()).toEqual(one);
  toStream.write(concat([withLength(one), withLength(two)]));
  toStream.close();
  expect(await transport.receive()).toEqual(two);
  await expect(transport.receive()).rejects.toMatchObject({ cause: "dropped" });
});

describe("over WebSocket", () => {
  const first = utf8("first");
  const offer = ["transom.2", encodeFirstFrame(first)];

  /** Dials twice and types a key. `answer` gives the subprotocol agreed, or nothing for a failure. */
  async function socketsAfterTwoDials(answer) {
    vi.useFakeTimers();
    const sockets = [];
    vi.stubGlobal(
      "WebSocket",
      class {
        static OPEN = 1;
        readyState = 1;
        constructor(_url, offered) {
          sockets.push([offered, (this.sent = [])]);
          this.protocol = answer(offered);
          queueMicrotask(() => (this.protocol === undefined ? this.onclose({}) : this.onopen()));
        }
        send = (message) => this.sent.push(new TextDecoder().decode(message));
        close() {}
      },
    );
    const dial = websocketDialler("https://relay.test");
    await dial("machine", signal, first);
    const transport = await dial("machine", signal, first);
    transport.hurry();
    transport.send(utf8("key"));
    vi.runAllTimers();
    return sockets;
  }

  test("the first frame is in the request alone, and a nudge follows a key", async () => {
    expect((await socketsAfterTwoDials(([agreed]) => agreed))[1]).toEqual([offer, ["key", ""]]);
  });

  test("an older relay gets plain frames, and is not asked again at once", async () => {
    expect(await socketsAfterTwoDials(([offered]) => (offered ? undefined : ""))).toEqual([
      [offer, []],
      [[], ["first"]],
      [[], ["first", "key"]],
    ]);
  });

  test("so it does in a browser that opens the socket without the subprotocol", async () => {
    expect((await socketsAfterTwoDials(() => ""))[1]).toEqual([offer, ["first", "key"]]);
  });
});
