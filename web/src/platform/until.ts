/** Waiting for a condition on signals. */

import { effect } from "@preact/signals";

/** Settles once `condition`, which reads signals, holds. */
export async function until(condition: () => unknown): Promise<void> {
  let stop = (): void => {};
  await new Promise<void>((resolve) => (stop = effect(() => void (condition() && resolve()))));
  stop();
}
