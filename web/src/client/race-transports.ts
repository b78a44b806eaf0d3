/**
 * Dials two transports at once and uses the first to open, so that a blocked one costs no wait.
 *
 * Some networks let the quicker transport, WebTransport, open and then carry nothing. After a few
 * such connections in a row, only the reliable one is dialled. If that carries nothing either, the
 * machine was asleep and the network was not to blame, so the quicker one is tried again.
 */

import { Disconnected, causeOf } from "../protocol/errors";
import type { Dial, Transport } from "../protocol/transport";

/** How many connections in a row may open and carry no frame before the quicker one is given up. */
const MAX_SILENT = 3;

/** Combines two ways to dial into one. If both fail, the error is that of `reliable`. */
export function raceTransports(quicker: Dial, reliable: Dial): Dial {
  let silentInARow = 0;
  const watchQuicker = (transport: Transport): Transport => {
    silentInARow++;
    return {
      ...transport,
      receive: () =>
        transport.receive().then(
          (frame) => {
            silentInARow = 0;
            return frame;
          },
          (error: unknown) => {
            // A close code from the relay also shows that this transport works.
            if (error instanceof Disconnected && error.cause !== "dropped") silentInARow = 0;
            throw error;
          },
        ),
    };
  };

  const watchReliable = (transport: Transport): Transport => {
    let carried = false;
    return {
      ...transport,
      async receive() {
        try {
          const frame = await transport.receive();
          carried = true;
          return frame;
        } catch (error) {
          if (!carried && causeOf(error) === "dropped") silentInARow = 0;
          throw error;
        }
      },
    };
  };

  return (machineId, signal, firstFrame) => {
    if (silentInARow >= MAX_SILENT)
      return reliable(machineId, signal, firstFrame).then(watchReliable);
    const [first, second] = [new AbortController(), new AbortController()];
    signal.addEventListener("abort", () => [first, second].forEach((each) => each.abort()));
    return new Promise((resolve, reject) => {
      quicker(machineId, first.signal, firstFrame).then(
        (transport) => {
          if (first.signal.aborted) return;
          resolve(watchQuicker(transport));
          second.abort();
        },
        () => undefined,
      );
      reliable(machineId, second.signal, firstFrame)
        .then(resolve, reject)
        .finally(() => second.signal.aborted || first.abort());
    });
  };
}
