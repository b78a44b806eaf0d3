/** Tells a session that somebody sees it, which holds back its notifications. */

import { signal } from "@preact/signals";
import type { Channel } from "../protocol/channel";
import type { NotifyRequest } from "../protocol/push";

const RENEW_MS = 10_000;

/** A file lies over the terminal that is open, so nobody would see it ask. */
export const terminalCovered = signal(false);

/** Returns what ends it. */
export function keepWatching(channel: Channel, ref: number): () => void {
  const report = (visible: boolean): void =>
    channel.send<NotifyRequest>({ type: "watch", ref, visible });
  const timer = setInterval(() => terminalCovered.peek() || report(true), RENEW_MS);
  const stopFollowing = terminalCovered.subscribe((covered) => report(!covered));
  return () => {
    clearInterval(timer);
    stopFollowing();
    report(false);
  };
}
