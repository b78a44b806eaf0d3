/**
 * Dials a machine before its keys have been read from storage. On a phone, reading them takes as
 * long as a round trip, so the two are overlapped.
 */

import type { Dial } from "../protocol/transport";

/** A connection that was begun before anyone asked for it. */
export interface EarlyDial {
  /** Dials as usual, except that the machine's first dial gets the early connection. */
  dial: Dial;
  /** Closes the early connection, unless it has been taken. */
  cancel(): void;
}

/** Begins to dial `machineId` now. */
export function dialEarly(dial: Dial, machineId: string): EarlyDial {
  const early = new AbortController();
  let unclaimed: ReturnType<Dial> | undefined = dial(machineId, early.signal);
  // Whoever takes the connection sees its failure. Until then it must not count as unhandled.
  unclaimed.catch(() => {});
  return {
    dial(id, signal, first) {
      const taken = unclaimed;
      if (!taken || id !== machineId) return dial(id, signal, first);
      unclaimed = undefined;
      signal.addEventListener("abort", () => early.abort());
      return taken.then((transport) => {
        if (first) transport.send(first);
        return transport;
      });
    },
    cancel() {
      if (unclaimed) early.abort();
      unclaimed = undefined;
    },
  };
}
