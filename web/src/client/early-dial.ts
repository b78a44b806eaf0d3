/**
 * Dials a machine before its keys have been read from storage. On a phone, reading them takes as
 * long as a round trip, so the two are overlapped. The handshake can't travel with the request then,
 * and follows it.
 */

import type { Dial } from "../protocol/transport";

/** If the machine's keys aren't read by then, they are probably gone. */
const UNCLAIMED_MS = 5000;

/**
 * Begins to dial `machineId` now. The result dials as usual, except that the machine's first dial
 * gets the early connection.
 */
export function dialEarly(dial: Dial, machineId: string): Dial {
  const early = new AbortController();
  let unclaimed: ReturnType<Dial> | undefined = dial(machineId, early.signal);
  // Whoever takes the connection sees its failure. Until then it must not count as unhandled.
  unclaimed.catch(() => {});
  const giveUp = setTimeout(() => {
    unclaimed = undefined;
    early.abort();
  }, UNCLAIMED_MS);
  return async (id, signal, first) => {
    const taken = unclaimed;
    if (!taken || id !== machineId) return dial(id, signal, first);
    unclaimed = undefined;
    clearTimeout(giveUp);
    signal.addEventListener("abort", () => early.abort());
    const transport = await taken;
    if (first) transport.send(first);
    return transport;
  };
}
