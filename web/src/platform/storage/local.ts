/** Small values in localStorage. The format's version is part of every key. */

import { signal } from "@preact/signals";
import { logError } from "../log";

const PREFIX = "transom.1.";
const MACHINE_KEY = /^([0-9a-f]{32})\.(.*)$/;

/** A write has failed, so what the page shows may not be there after a reload. */
export const writeFailed = signal(false);

/** A page that is closing may still save, and must not bring a forgotten machine back. */
const forgotten = new Set<string>();

export function load<T>(key: string, fallback: T): T {
  try {
    return (JSON.parse(localStorage.getItem(PREFIX + key) ?? "null") as T | null) ?? fallback;
  } catch {
    return fallback;
  }
}

/** Returns whether it is stored. Storage that is full or blocked throws nothing. */
export function save(key: string, value: unknown): boolean {
  const text = JSON.stringify(value) as string | undefined;
  if (text && [...forgotten].some((id) => belongsTo(id, key, text))) return false;
  try {
    if (text) localStorage.setItem(PREFIX + key, text);
    else localStorage.removeItem(PREFIX + key);
    return true;
  } catch (error) {
    logError("localStorage", error);
    writeFailed.value = true;
    return false;
  }
}

/** Puts `item` first in a stored list of the most recently used. */
export function remember(key: string, item: string, keep: number): void {
  save(key, [...new Set([item, ...load<string[]>(key, [])])].slice(0, keep));
}

/** Calls `changed` whenever another tab has written to `key`. Returns what stops that. */
export function followOtherTabs(key: string, changed: () => void): () => void {
  const listener = (event: StorageEvent): void => void (event.key === PREFIX + key && changed());
  addEventListener("storage", listener);
  return () => removeEventListener("storage", listener);
}

/** The rest of each key that begins with `start`. */
export function keysUnder(start: string): string[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + start));
    return keys.map((key) => key.slice(PREFIX.length + start.length));
  } catch {
    return [];
  }
}

/** What belongs to a machine is keyed by its id, so that it can be forgotten with it. */
export const machineKey = (machineId: string, name: string): string => `${machineId}.${name}`;

/** Removes all that names the machine, and stores nothing more about it until `allowKeysOf`. */
export function forgetKeysOf(machineId: string): void {
  forgotten.add(machineId);
  removeWhere((key) => belongsTo(machineId, key, JSON.stringify(load(key, ""))));
}

export function allowKeysOf(machineId: string): void {
  forgotten.delete(machineId);
}

/** Removes all that is keyed by the machine, except what was typed and not yet sent. */
export function keepOnlyDraftsOf(machineId: string): void {
  removeWhere((key) => {
    const [, owner, name = ""] = MACHINE_KEY.exec(key) ?? [];
    return owner === machineId && !/draft/i.test(name);
  });
}

/** A key of no machine's can name one in its value, as the last page shown does. */
function belongsTo(machineId: string, key: string, value: string): boolean {
  const owner = MACHINE_KEY.exec(key)?.[1];
  return owner ? owner === machineId : value.includes(machineId);
}

function removeWhere(isUnwanted: (key: string) => boolean): void {
  try {
    const ours = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    for (const key of ours) if (isUnwanted(key.slice(PREFIX.length))) localStorage.removeItem(key);
  } catch (error) {
    logError("localStorage", error);
  }
}
