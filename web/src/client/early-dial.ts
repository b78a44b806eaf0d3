/** Dials a machine before its keys have been read, which takes a phone as long as a round trip. */

import type { Dial } from "../protocol/transport";

export interface EarlyDial {
  /** Gives the early connection to the first dial of that machine. */
  dial: Dial;
  /** Closes the early connection, unless it has been taken. */
  cancel(): void;
}

export function dialEarly(dial: Dial, machineId: string): EarlyDial {
  const early = new AbortController();
  let waiting: ReturnType<Dial> | undefined = dial(machineId, early.signal);
  // Whoever takes it sees the failure.
  waiting.catch(() => {});
  return {
    dial(id, signal) {
      const taken = waiting;
      if (!taken || id !== machineId) return dial(id, signal);
      waiting = undefined;
      signal.addEventListener("abort", () => early.abort());
      return taken;
    },
    cancel() {
      if (waiting) early.abort();
      waiting = undefined;
    },
  };
}
