/** A channel's frames on one stream of a WebTransport session. */

import type { Bytes } from "../../protocol/bytes";
import { Disconnected } from "../../protocol/errors";
import { FrameSplitter, withLength } from "../../protocol/relay-framing";
import type { Dial } from "../../protocol/transport";
import { isWebKit } from "../browser";

/** Whether to try it. WebKit's, and so that of all iOS, is reported to freeze after some 16 MiB. */
export const hasWebTransport = (): boolean =>
  "WebTransport" in globalThis && location.protocol === "https:" && !isWebKit();

/** Dials channels over WebTransport, at the relay with this origin. */
export function webTransportDialler(origin: string): Dial {
  return async (machineId, signal) => {
    const session = new WebTransport(`${origin}/channel/${machineId}`);
    const ignore = (): void => undefined;
    const close = (): void => session.close();
    session.closed.catch(ignore);
    signal.addEventListener("abort", close);
    const stream = await session.ready
      .then(() => session.createBidirectionalStream())
      .catch(() => Promise.reject(new Disconnected("relayDown")));

    const writer = (stream.writable as WritableStream<Bytes>).getWriter();
    const reader = (stream.readable as ReadableStream<Bytes>).getReader();
    const splitter = new FrameSplitter();
    return {
      kind: "WebTransport",
      send: (frame) => void writer.write(withLength(frame)).catch(ignore),
      async receive() {
        for (;;) {
          const frame = splitter.next();
          if (frame) return frame;
          const read = await reader.read().catch(ignore);
          if (!read?.value) throw new Disconnected("dropped");
          splitter.push(read.value);
        }
      },
      close,
    };
  };
}
