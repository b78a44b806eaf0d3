/** A channel's frames on one stream of a WebTransport session. */

import type { Bytes } from "../../protocol/bytes";
import { Disconnected } from "../../protocol/errors";
import { REPEATS } from "../../protocol/generated/constants";
import { FrameSplitter, encodeFirstFrame, withLength } from "../../protocol/relay-framing";
import { Merger, Repeater, decodeRepeat, encodeRepeat } from "../../protocol/repeats";
import type { Dial, Transport } from "../../protocol/transport";
import { isWebKit } from "../browser";

/** Whether to try it. WebKit's, and so that of all iOS, is reported to freeze after some 16 MiB. */
export const hasWebTransport = (): boolean =>
  "WebTransport" in globalThis && location.protocol === "https:" && !isWebKit();

type Duplex = ReadableWritablePair<Bytes, Bytes>;

const ignore = (): undefined => undefined;

/** Dials channels over WebTransport, at the relay with this origin. */
export function webTransportDialler(origin: string): Dial {
  return async (machineId, signal, first) => {
    const query = first ? `?${encodeFirstFrame(first)}` : "";
    const session = new WebTransport(`${origin}/channel/${machineId}${query}`);
    const close = (): void => session.close();
    session.closed.catch(ignore);
    signal.addEventListener("abort", close);
    // By default only the latest datagram waits for a busy page.
    session.datagrams.incomingHighWaterMark = REPEATS.ahead;
    const stream = await session.ready
      .then(() => session.createBidirectionalStream())
      .catch(() => Promise.reject(new Disconnected("relayDown")));

    const [ordered, datagrams] = [stream, session.datagrams] as [Duplex, Duplex];
    const sender = senderOf(ordered.writable, datagrams.writable);
    // It goes on the stream too, since an older relay ignores the query.
    if (first) sender.send(first);
    const receive = receiverOf(ordered.readable, datagrams.readable);
    return { kind: "WebTransport", ...sender, receive, close };
  };
}

function senderOf(
  stream: WritableStream<Bytes>,
  datagrams: WritableStream<Bytes>,
): Pick<Transport, "send" | "hurry"> {
  const [writer, datagramWriter] = [stream.getWriter(), datagrams.getWriter()];
  const repeater = new Repeater((it) => void datagramWriter.write(encodeRepeat(it)).catch(ignore));
  return {
    send(frame) {
      const bytes = withLength(frame);
      writer.write(bytes).catch(ignore);
      repeater.onWritten(bytes);
    },
    hurry: () => repeater.hurry(),
  };
}

/** Reads only while a frame is awaited, so that a slow page slows the sender. */
function receiverOf(
  stream: ReadableStream<Bytes>,
  datagrams: ReadableStream<Bytes>,
): Transport["receive"] {
  const [merger, splitter] = [new Merger(), new FrameSplitter()];
  let hasEnded = false;
  let wake: (() => void) | undefined;

  /** Gives a function that starts a read, unless one is under way or the source has ended. */
  const reading = (source: typeof stream, take: (read?: Bytes) => Bytes[]): (() => void) => {
    const reader = source.getReader();
    let canRead = true;
    const onRead = (read?: { value?: Bytes }): void => {
      canRead = read?.value !== undefined;
      for (const piece of take(read?.value)) splitter.push(piece);
      wake?.();
    };
    return () => {
      if (canRead) reader.read().then(onRead, () => onRead());
      canRead = false;
    };
  };
  const readStream = reading(stream, (bytes) => {
    hasEnded = !bytes;
    return bytes ? merger.onStreamed(bytes) : [];
  });
  const readDatagram = reading(datagrams, (datagram) => {
    const repeat = datagram && decodeRepeat(datagram);
    return repeat ? merger.onRepeat(repeat) : [];
  });

  return async () => {
    for (;;) {
      const frame = splitter.next();
      if (frame) return frame;
      if (hasEnded) throw new Disconnected("dropped");
      readStream();
      readDatagram();
      await new Promise<void>((woken) => (wake = woken));
    }
  };
}
