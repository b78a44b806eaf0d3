/** Dials a machine before its keys have been read, which takes a phone as long as a round trip. */

import type { Dial } from "../protocol/transport";

export interface HeadStart {
  /** Gives the early connection to the first dial of that machine. */
  dial: Dial;
  /** Closes the early connection, unless it has been taken. */
  giveUp(): void;
}

export function headStart(dial: Dial, machineId: string): HeadStart {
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
    giveUp() {
      if (waiting) early.abort();
      waiting = undefined;
    },
  };
}
