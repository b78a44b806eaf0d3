/** Follows machines to a relay's new address, without pairing again. */

import { saveRelay } from "../platform/storage/pairings";
import { type Cause, FINAL_MESSAGES, causeOf, messageOf } from "../protocol/errors";
import { relayName } from "../protocol/relay-origin";
import type { Machine } from "./machine";
import { machines, pairingsChanged } from "./machines";
import { channelOpener } from "./open-channel";
import { isFinal } from "./reconnecting-channel";
import { diallerOf } from "./relays";

const PROOF_TIMEOUT_MS = 10_000;

/** The machine did not accept this device at the new address. The message is for the user. */
export class NotMoved extends Error {
  constructor(
    override readonly cause: Cause,
    machine: Machine,
    origin: string,
  ) {
    super(`${explain(cause, machine.name, relayName(origin))} Nothing was changed.`);
  }
}

/** Stores `origin` as the machine's relay, once the machine has proved its key there. */
export async function moveMachine(machine: Machine, origin: string): Promise<void> {
  const failure = await tryChannel(machine, origin);
  if (failure) throw new NotMoved(failure, machine, origin);
  await saveRelay(machine.id, origin).catch((error: unknown) => {
    throw new Error(`This browser would not store the new address (${messageOf(error)}).`);
  });
  await pairingsChanged();
}

/** The other machines on this one's relay, which have probably moved with it. */
export function sharingRelayWith(machine: Machine): Machine[] {
  return (machines.value ?? []).filter(
    (other) =>
      other !== machine &&
      other.relay.value === machine.relay.value &&
      !other.builtInRelay &&
      !isFinal(other.connection.state.value),
  );
}

/** Moves each machine that answers at `origin`. Gives those that moved. */
export async function moveThoseThatAnswer(others: Machine[], origin: string): Promise<Machine[]> {
  const results = await Promise.allSettled(others.map((other) => moveMachine(other, origin)));
  return others.filter((_, index) => results[index]?.status === "fulfilled");
}

/** Only the daemon's key can answer a channel's handshake. Gives the cause if none opened. */
async function tryChannel({ pairing }: Machine, origin: string): Promise<Cause | undefined> {
  const attempt = new AbortController();
  const timer = setTimeout(() => attempt.abort(), PROOF_TIMEOUT_MS);
  const ignore = (): void => undefined;
  const observer = { sent: ignore, received: ignore, message: ignore, ended: ignore };
  try {
    const channel = await channelOpener(diallerOf(origin), pairing, [])(observer, attempt.signal);
    channel.close();
    return undefined;
  } catch (error) {
    return causeOf(error);
  } finally {
    clearTimeout(timer);
    attempt.abort();
  }
}

function explain(cause: Cause, machine: string, relay: string): string {
  if (isFinal(cause)) return FINAL_MESSAGES[cause];
  if (cause === "relayDown") return `No relay answers at ${relay}.`;
  if (cause === "busy") return `${relay} is turning connections away. Wait a moment.`;
  if (cause === "machineOffline") {
    return `${machine} is not connected to ${relay}. Check that it is awake, and has joined that relay with “transom join”.`;
  }
  return `What answers at ${relay} did not prove that it is ${machine}.`;
}
