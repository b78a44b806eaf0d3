/** A channel's frames as binary WebSocket messages. */

import type { Bytes } from "../../protocol/bytes";
import { type Cause, Disconnected } from "../../protocol/errors";
import { causeOfClose } from "../../protocol/relay-framing";
import type { Dial, Transport } from "../../protocol/transport";
import { isWebKit } from "../browser";

/** Dials channels over WebSocket, at the relay with this origin. */
export function websocketDialler(origin: string): Dial {
  return (machineId, signal) =>
    new Promise<Transport>((resolve, reject) => {
      const socket = new WebSocket(`${origin.replace(/^http/, "ws")}/channel/${machineId}`);
      socket.binaryType = "arraybuffer";
      const frames: Bytes[] = [];
      let end: Disconnected | undefined;
      let wake: (() => void) | undefined;

      // Closing a dead socket takes a browser many seconds, so nothing waits for its event.
      const finish = (cause: Cause): void => {
        end ??= new Disconnected(cause);
        close(socket);
        reject(new Disconnected("relayDown"));
        wake?.();
      };
      signal.addEventListener("abort", () => finish("dropped"));
      socket.onclose = ({ code }) => finish(causeOfClose(code));
      socket.onmessage = ({ data }) => {
        if (data instanceof ArrayBuffer) frames.push(new Uint8Array(data));
        else finish("garbled");
        wake?.();
      };
      socket.onopen = () =>
        resolve({
          kind: "WebSocket",
          send(frame) {
            if (socket.readyState === WebSocket.OPEN) socket.send(frame);
          },
          async receive() {
            for (;;) {
              const frame = frames.shift();
              if (frame) return frame;
              if (end) throw end;
              await new Promise<void>((woken) => (wake = woken));
            }
          },
          close: () => finish("dropped"),
        });
    });
}

/**
 * In some versions of Safari, closing a socket that is still connecting breaks all later ones.
 * Other browsers must close it at once: they connect one socket to a host at a time, so it would
 * block the next.
 */
function close(socket: WebSocket): void {
  if (socket.readyState === WebSocket.CONNECTING && isWebKit())
    socket.onopen = () => socket.close();
  else socket.close();
}
