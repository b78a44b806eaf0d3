/** Small values in localStorage. The format's version is part of every key. */

const PREFIX = "transom.1.";

export function load<T>(key: string, fallback: T): T {
  try {
    return (JSON.parse(localStorage.getItem(PREFIX + key) ?? "null") as T | null) ?? fallback;
  } catch {
    return fallback;
  }
}

/** These values are conveniences, so storage that is full or blocked stops nothing. */
export function save(key: string, value: unknown): void {
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch (error) {
    console.warn("Could not write to localStorage", error);
  }
}

/** Puts `item` first in a stored list of the most recently used. */
export function remember(key: string, item: string, keep: number): void {
  save(key, [...new Set([item, ...load<string[]>(key, [])])].slice(0, keep));
}

/** What belongs to a machine is keyed by its id, so that it can be forgotten with it. */
export const machineKey = (machineId: string, name: string): string => `${machineId}.${name}`;

export function forgetKeysOf(machineId: string): void {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(PREFIX + machineKey(machineId, ""))) localStorage.removeItem(key);
  }
}
