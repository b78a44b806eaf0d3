/** Every machine that this browser is paired with, kept connected and the same in all its tabs. */

import { type Signal, signal } from "@preact/signals";
import { messageOf } from "../protocol/errors";
import { forgetKeysOf, load, machineKey, save } from "../storage/local";
import { deletePairing, loadPairings } from "../storage/pairings";
import { headStart } from "./head-start";
import { Machine, type Pairing } from "./machine";
import { race } from "./race";
import { websocketDialler } from "./websocket";
import { hasWebTransport, webTransportDialler } from "./webtransport";

/** Undefined until storage has been read. */
export const machines = signal<Machine[] | undefined>(undefined);
export const storageProblem = signal<string | undefined>(undefined);
export const networkUp = signal(navigator.onLine);
export const pageVisible = signal(!document.hidden);

const overTcp = websocketDialler(location.origin);
let dial = hasWebTransport() ? race(webTransportDialler(location.origin), overTcp) : overTcp;
const otherTabs = new BroadcastChannel("pairings");

/** `first` is the machine that the page is about to show. */
export async function connectMachines(first?: string): Promise<void> {
  const early = first ? headStart(dial, first) : undefined;
  dial = early?.dial ?? dial;
  const wake = (): void => {
    networkUp.value = navigator.onLine;
    pageVisible.value = !document.hidden;
    if (!document.hidden) for (const machine of machines.peek() ?? []) machine.wake();
  };
  for (const event of ["online", "offline"]) addEventListener(event, wake);
  addEventListener("pageshow", ({ persisted }) => persisted && wake());
  document.addEventListener("visibilitychange", wake);
  otherTabs.onmessage = reload;
  await reload();
  early?.giveUp();
}

export async function pairingsChanged(): Promise<void> {
  otherTabs.postMessage("changed");
  await reload();
}

export async function forgetMachine(machine: Machine): Promise<void> {
  await deletePairing(machine.id);
  await pairingsChanged();
  forgetKeysOf(machine.id);
}

async function reload(): Promise<void> {
  try {
    const { pairings, unreadable } = await loadPairings();
    const known = machines.peek() ?? [];
    const current = pairings
      .sort((a, b) => a.machineName.localeCompare(b.machineName))
      .map((p) => known.find((machine) => machine.pairing.deviceId === p.deviceId) ?? start(p));
    for (const machine of known) if (!current.includes(machine)) machine.stop();
    storageProblem.value = unreadable
      ? "This browser can no longer use a key that it stored. Pair that computer again."
      : undefined;
    machines.value = current;
  } catch (error) {
    storageProblem.value = `This browser's storage can't be read (${messageOf(error)}). Private browsing and Lockdown Mode can cause this.`;
    machines.value ??= [];
  }
}

/** The list is stored, so that there is something to show before, or without, a connection. */
function start(pairing: Pairing): Machine {
  const machine = new Machine(pairing, dial);
  keepStored(machine.welcome, machineKey(machine.id, "welcome"));
  keepStored(machine.sessions, machineKey(machine.id, "sessions"));
  return machine;
}

function keepStored<T>(state: Signal<T | undefined>, key: string): void {
  state.value = load<T | undefined>(key, undefined);
  state.subscribe((value) => save(key, value));
}
