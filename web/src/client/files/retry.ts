/** Repeats file requests that a lost channel cut off. They only read, so that is always safe. */

import { isLost } from "../../protocol/errors";
import { Backoff } from "../backoff";

/** A machine that has revoked this device fails each request at once, so retries must pause. */
const RETRY = Backoff.constant(200);

/** Repeats `attempt` for as long as it is cut off by a lost connection. */
export async function retryWhileLost<T>(
  attempt: () => Promise<T>,
  signal: AbortSignal,
): Promise<T> {
  for (;;) {
    signal.throwIfAborted();
    try {
      const result = await attempt();
      signal.throwIfAborted();
      return result;
    } catch (error) {
      if (!isLost(error)) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY.next()));
  }
}
