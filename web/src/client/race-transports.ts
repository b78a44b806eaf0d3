/** Dials two transports at once and uses the first to open, so that a blocked one costs no wait. */

import { Disconnected, causeOf } from "../protocol/errors";
import type { Dial, Transport } from "../protocol/transport";

/** Channels that opened and never carried a frame, after which the quicker way is given up. */
const MOST_DUDS = 3;

/** If both fail, the reason is that of `reliable`. */
export function raceTransports(quicker: Dial, reliable: Dial): Dial {
  let duds = 0;
  const watched = (transport: Transport): Transport => {
    duds++;
    return {
      ...transport,
      receive: () =>
        transport.receive().then(
          (frame) => {
            duds = 0;
            return frame;
          },
          (error: unknown) => {
            // A reason from the relay shows that the way works, too.
            if (error instanceof Disconnected && error.cause !== "dropped") duds = 0;
            throw error;
          },
        ),
    };
  };

  /** If the reliable way carries nothing either, the machine was silent, as one is that sleeps. */
  const compared = (transport: Transport): Transport => {
    let carried = false;
    return {
      ...transport,
      async receive() {
        try {
          const frame = await transport.receive();
          carried = true;
          return frame;
        } catch (error) {
          if (!carried && causeOf(error) === "dropped") duds = 0;
          throw error;
        }
      },
    };
  };

  return (machineId, signal) => {
    if (duds >= MOST_DUDS) return reliable(machineId, signal).then(compared);
    const [first, second] = [new AbortController(), new AbortController()];
    signal.addEventListener("abort", () => [first, second].forEach((each) => each.abort()));
    return new Promise((resolve, reject) => {
      quicker(machineId, first.signal).then(
        (transport) => {
          if (first.signal.aborted) return;
          resolve(watched(transport));
          second.abort();
        },
        () => undefined,
      );
      reliable(machineId, second.signal)
        .then(resolve, reject)
        .finally(() => second.signal.aborted || first.abort());
    });
  };
}
