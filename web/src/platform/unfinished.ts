/**
 * Work that a reload would interrupt: a waiting message, an upload, a paste or a half-filled form.
 * It is held as Web Locks, so every tab sees it, and it ends with a tab that is closed.
 */

import { signal } from "@preact/signals";

const ANY_WORK = "unfinished";

/** How many pieces of work are unfinished in this tab. */
export const unfinishedHere = signal(0);

/** Marks work as unfinished until the returned function is called. `name` is for `afterWork`. */
export function beginWork(name?: string): () => void {
  let end = (): void => {};
  const ended = new Promise<void>((resolve) => (end = resolve));
  for (const lock of name ? [ANY_WORK, name] : [ANY_WORK]) {
    void locks()?.request(lock, { mode: "shared" }, () => ended);
  }
  unfinishedHere.value = unfinishedHere.peek() + 1;
  void ended.then(() => (unfinishedHere.value = unfinishedHere.peek() - 1));
  return end;
}

/** Calls `action` once no tab has unfinished work of this name. */
export function afterWork(name: string, action: () => void): void {
  if (!locks()?.request(name, action)) action();
}

/** Whether any tab has unfinished work. */
export async function unfinishedAnywhere(): Promise<boolean> {
  const held = (await locks()?.query())?.held ?? [];
  return unfinishedHere.peek() > 0 || held.some(({ name }) => name === ANY_WORK);
}

/** Safari's Lockdown Mode has no Web Locks. */
const locks = (): LockManager | undefined => globalThis.navigator?.locks;
