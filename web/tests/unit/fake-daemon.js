/** A real Channel whose other end the test plays, without encryption. */

import { setImmediate } from "node:timers/promises";
import { channelLog } from "../../src/platform/log";
import { concat, parseJson, utf8 } from "../../src/protocol/bytes";
import { Channel } from "../../src/protocol/channel";
import { Disconnected } from "../../src/protocol/errors";
import { decodeFrame, encodeFrame } from "../../src/protocol/frames";

const plain = { encrypt: async (bytes) => bytes, decrypt: async (bytes) => bytes };

export function fakeDaemon(observer) {
  const [sent, events, ended] = [[], [], []];
  let wire;
  const incoming = new ReadableStream({ start: (stream) => void (wire = stream) }).getReader();
  const transport = {
    send: (bytes) => sent.push((bytes[0] ? decodeFrame : parseJson)(bytes.subarray(1))),
    receive: async () => (await incoming.read()).value,
    hurry() {},
    close() {},
  };
  const channel = new Channel(
    transport,
    { sending: plain, receiving: plain },
    [],
    observer ?? {
      sent() {},
      received() {},
      message: (m) => events.push(m),
      ended: (c) => ended.push(c),
    },
    channelLog,
  );
  const record = (bytes) => wire.enqueue(bytes);
  return {
    channel,
    sent,
    events,
    ended,
    record,
    say: (message) => record(concat([[0], utf8(JSON.stringify(message))])),
    output: (ref, text) =>
      record(concat([[1], encodeFrame({ type: 0, ref, payload: utf8(text) })])),
    chunk: (ref, payload) => record(concat([[1], encodeFrame({ type: 2, ref, payload })])),
    hangUp: (cause = "dropped") => wire.error(new Disconnected(cause)),
    sentOf: (type) => sent.filter((message) => message.type === type),
    /** Everything here runs on promises alone, so one turn of the event loop finishes it. */
    settled: () => setImmediate(),
  };
}
