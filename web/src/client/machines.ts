/** Every machine that this browser is paired with, kept connected and the same in all its tabs. */

import { type Signal, signal } from "@preact/signals";
import { appOrigin } from "../platform/browser";
import { logError } from "../platform/log";
import {
  allowKeysOf,
  forgetKeysOf,
  keepOnlyDraftsOf,
  load,
  machineKey,
  save,
} from "../platform/storage/local";
import {
  type Pairing,
  announcePairingsChanged,
  deletePairing,
  loadPairings,
  onPairingsChangedElsewhere,
  saveCustomName,
} from "../platform/storage/pairings";
import { onWake } from "../platform/visibility";
import { messageOf } from "../protocol/errors";
import { Machine } from "./machine";
import { isFinal } from "./reconnecting-channel";
import { dialEarlyAt, diallerOf } from "./relays";

/** The paired machines, by name. Undefined until storage has been read. */
export const machines = signal<Machine[] | undefined>(undefined);
/** A sentence for the user, if some or all of the stored pairings can't be read. */
export const storageProblem = signal<string | undefined>(undefined);

let lastReload = Promise.resolve();

/**
 * Connects to every paired machine. `first`, the id of the one about to be shown, is dialled early.
 */
export async function connectMachines(first?: string): Promise<void> {
  const relay = first && load(machineKey(first, "relay"), "");
  if (first && relay) dialEarlyAt(relay, first);
  onWake(() => {
    for (const machine of machines.peek() ?? []) machine.wake();
    if (storageProblem.peek()) void reload();
  });
  onPairingsChangedElsewhere(() => void reload());
  await reload();
}

/** Call after storing or deleting a pairing, so that this tab and the others read them again. */
export async function pairingsChanged(): Promise<void> {
  announcePairingsChanged();
  await reload();
}

/** Names the machine in this browser only. An empty name brings back its host name. */
export async function renameMachine(machine: Machine, name: string): Promise<void> {
  await saveCustomName(machine.id, name);
  await pairingsChanged();
}

/** Deletes the machine's key and all else that is stored about it. It doesn't tell the machine. */
export async function forgetMachine(machine: Machine): Promise<void> {
  await deletePairing(machine.id);
  forgetKeysOf(machine.id);
  await pairingsChanged();
}

/** Reloads run one at a time, so that an older reading of storage never replaces a newer one. */
function reload(): Promise<void> {
  return (lastReload = lastReload.then(readPairings));
}

async function readPairings(): Promise<void> {
  try {
    const { pairings, unreadable } = await loadPairings();
    const known = machines.peek() ?? [];
    const current = pairings.map((pairing) => {
      const machine =
        known.find((each) => each.pairing.deviceId === pairing.deviceId) ?? connect(pairing);
      machine.customName.value = pairing.customName;
      machine.switchRelay(relayOf(pairing));
      return machine;
    });
    current.sort((a, b) => a.name.localeCompare(b.name));
    const stored = [...current.map(({ id }) => id), ...unreadable];
    for (const machine of known) {
      if (!current.includes(machine)) machine.stop();
      // Another tab may have forgotten it.
      if (!stored.includes(machine.id)) forgetKeysOf(machine.id);
    }
    storageProblem.value = unreadable.length
      ? "This browser can no longer use a key that it stored. Pair that computer again."
      : undefined;
    machines.value = current;
  } catch (error) {
    logError("IndexedDB", error);
    storageProblem.value = `This browser's storage can't be read (${messageOf(error)}). Private browsing and Lockdown Mode can cause this.`;
    machines.value ??= [];
  }
}

/** The machine's `welcome`, sessions and devices are stored, to be shown while it is offline. */
function connect(pairing: Pairing): Machine {
  const machine = new Machine(pairing, diallerOf, relayOf(pairing));
  allowKeysOf(machine.id);
  // A copy that can be read at once, for the early dial.
  machine.relay.subscribe((relay) => save(machineKey(machine.id, "relay"), relay));
  keepStored(machine.welcome, machineKey(machine.id, "welcome"));
  keepStored(machine.sessions, machineKey(machine.id, "sessions"));
  keepStored(machine.lastDevices, machineKey(machine.id, "devices"));
  machine.connection.state.subscribe((state) => {
    if (!isFinal(state)) return;
    machine.sessions.value = machine.welcome.value = undefined;
    machine.devices.value = machine.lastDevices.value = undefined;
    // A device that was revoked may have been lost or stolen, so its data is removed.
    if (state === "revoked") keepOnlyDraftsOf(machine.id);
  });
  return machine;
}

/** Release 0.1.0 stored no relay, because its app reached only the relay that served it. */
function relayOf(pairing: Pairing): string {
  return pairing.relay ?? appOrigin();
}

function keepStored<T>(state: Signal<T | undefined>, key: string): void {
  state.value = load<T | undefined>(key, undefined);
  state.subscribe((value) => save(key, value));
}
