/** What one part of a link means to this browser, which may know its machine already. */

import type { Machine } from "../../client/machine";
import { machines } from "../../client/machines";
import {
  NotMoved,
  moveMachine,
  moveThoseThatAnswer,
  sharingRelayWith,
} from "../../client/move-relay";
import { isFinal } from "../../client/reconnecting-channel";
import { toHex } from "../../protocol/bytes";
import type { LinkPart } from "../../protocol/link";
import { pair } from "./pair";

/**
 * - `pair`: the machine is new, or its pairing may no longer work.
 * - `move`: it is paired, and the link names another relay.
 * - `none`: it is paired and connected.
 * - `conflict`: the link has a paired machine's id, but not its key.
 */
export type Step =
  { kind: "pair"; machine?: Machine } | { kind: "move" | "none" | "conflict"; machine: Machine };

/** What was done with a part. `alsoMoved` are the machines that followed this one to its relay. */
export interface Used {
  kind: "paired" | "moved";
  alsoMoved: Machine[];
}

/** The step that a tap would take for this part, as things stand. */
export function stepFor({ machineId, daemonKey, origin }: LinkPart): Step {
  const machine = machines.value?.find(({ id }) => id === machineId);
  if (!machine) return { kind: "pair" };
  if (toHex(machine.pairing.daemonKey) !== toHex(daemonKey)) return { kind: "conflict", machine };
  if (machine.relay.value === origin) return { kind: machine.online ? "none" : "pair", machine };
  // A pairing through the relay inside the daemon works through no other.
  const canMove = !machine.builtInRelay && !isFinal(machine.connection.state.value);
  return { kind: canMove ? "move" : "pair", machine };
}

/** Moves or pairs the machine of `part`, one of `link`. Rejects with a message for the user. */
export async function applyPart(part: LinkPart, link: LinkPart[], label: string): Promise<Used> {
  const step = stepFor(part);
  if (step.kind === "move") {
    const others = sharingRelayWith(step.machine).filter(
      ({ id }) => !link.some(({ machineId }) => machineId === id),
    );
    try {
      await moveMachine(step.machine, part.origin);
      return { kind: "moved", alsoMoved: await moveThoseThatAnswer(others, part.origin) };
    } catch (error) {
      // The machine is there but has dropped this device, which is what the link's secret is for.
      if (!(error instanceof NotMoved && isFinal(error.cause))) throw error;
    }
  }
  await pair(part, label);
  return { kind: "paired", alsoMoved: [] };
}
