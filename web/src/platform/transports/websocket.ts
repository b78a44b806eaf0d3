/** A channel's frames as binary WebSocket messages. */

import { type Bytes, EMPTY } from "../../protocol/bytes";
import { type Cause, Disconnected } from "../../protocol/errors";
import { SUBPROTOCOL } from "../../protocol/generated/constants";
import { causeOfClose, encodeFirstFrame } from "../../protocol/relay-framing";
import { Repeater } from "../../protocol/repeats";
import type { Dial, Transport } from "../../protocol/transport";
import { isWebKit } from "../browser";

/**
 * One failure with the subprotocol may have been the network's fault, and a relay may be upgraded.
 * So it is offered again after this long.
 */
const WITHOUT_SUBPROTOCOL_MS = 10 * 60_000;

/** Dials channels over WebSocket, at the relay with this origin. */
export function websocketDialler(origin: string): Dial {
  let plainUntil = 0;
  return async (machineId, signal, first) => {
    const url = `${origin.replace(/^http/, "ws")}/channel/${machineId}`;
    if (Date.now() < plainUntil) return open(url, [], signal, first);
    const offer = first ? [SUBPROTOCOL, encodeFirstFrame(first)] : [SUBPROTOCOL];
    try {
      return await open(url, offer, signal, first);
    } catch (error) {
      if (signal.aborted) throw error;
      // An older relay agrees to no subprotocol, and a browser reports that like any other failure.
      const transport = await open(url, [], signal, first);
      plainUntil = Date.now() + WITHOUT_SUBPROTOCOL_MS;
      return transport;
    }
  };
}

function open(
  url: string,
  offer: string[],
  signal: AbortSignal,
  first?: Bytes,
): Promise<Transport> {
  return new Promise((resolve, reject) => {
    const socket = new WebSocket(url, offer);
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
    const send = (message: Bytes): void => {
      if (socket.readyState === WebSocket.OPEN) socket.send(message);
    };
    signal.addEventListener("abort", () => finish("dropped"));
    socket.onclose = ({ code }) => finish(causeOfClose(code));
    socket.onmessage = ({ data }) => {
      if (data instanceof ArrayBuffer) frames.push(new Uint8Array(data));
      else finish("garbled");
      wake?.();
    };
    socket.onopen = () => {
      const isAgreed = socket.protocol === SUBPROTOCOL;
      if (first && !isAgreed) send(first);
      // TCP needs no second copy: an empty message, the nudge, makes it notice a loss.
      const repeater = isAgreed ? new Repeater(() => send(EMPTY)) : undefined;
      resolve({
        kind: "WebSocket",
        send(frame) {
          send(frame);
          repeater?.onWritten(frame);
        },
        hurry: () => repeater?.hurry(),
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
    };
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
