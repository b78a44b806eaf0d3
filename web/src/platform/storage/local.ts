/** Small values in localStorage. The format's version is part of every key. */

import { signal } from "@preact/signals";
import { logError } from "../log";

const PREFIX = "transom.1.";
const MACHINE_KEY = /^([0-9a-f]{32})\.(.*)$/;

/** A write has failed, so what the page shows may not be there after a reload. */
export const writeFailed = signal(false);

/** Machines about which nothing may be stored: a page that is closing could still save for one. */
const forgotten = new Set<string>();

/**
 * The stored value, or `fallback` if there is none or it is unreadable. Its type is not checked.
 */
export function load<T>(key: string, fallback: T): T {
  try {
    return (JSON.parse(localStorage.getItem(PREFIX + key) ?? "null") as T | null) ?? fallback;
  } catch {
    return fallback;
  }
}

/** Stores a value, or removes it if undefined. Returns false, without throwing, if that failed. */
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

/** The keys that begin with `start`, without that prefix. */
export function keysUnder(start: string): string[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + start));
    return keys.map((key) => key.slice(PREFIX.length + start.length));
  } catch {
    return [];
  }
}

/** The key for a value that belongs to a machine, and is removed when the machine is forgotten. */
export const machineKey = (machineId: string, name: string): string => `${machineId}.${name}`;

/** Removes all that names the machine, and stores nothing more about it until `allowKeysOf`. */
export function forgetKeysOf(machineId: string): void {
  forgotten.add(machineId);
  removeWhere((key) => belongsTo(machineId, key, JSON.stringify(load(key, ""))));
}

/** Allows values about a machine to be stored again, once it has been paired again. */
export function allowKeysOf(machineId: string): void {
  forgotten.delete(machineId);
}

/** Removes all that is keyed by the machine, except what the user has yet to get through to it. */
export function keepOnlyDraftsOf(machineId: string): void {
  removeWhere((key) => {
    const [, owner, name = ""] = MACHINE_KEY.exec(key) ?? [];
    // What follows the first dot can be a path.
    return owner === machineId && !/^([^.]*draft|revocations$)/i.test(name);
  });
}

/** A value belongs to a machine if its key says so, or else if it mentions the machine's id. */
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
