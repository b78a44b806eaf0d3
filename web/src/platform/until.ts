/** Waiting for a signal to change, or for a promise only so long. */

import { effect } from "@preact/signals";

/** Settles once `condition`, which reads signals, holds. */
export async function until(condition: () => unknown): Promise<void> {
  let stop = (): void => {};
  await new Promise<void>((resolve) => (stop = effect(() => void (condition() && resolve()))));
  stop();
}

/** Whether `promise` settles, either way, within `ms`. */
export function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(false), ms);
    const settled = (): void => {
      clearTimeout(timer);
      resolve(true);
    };
    promise.then(settled, settled);
  });
}
