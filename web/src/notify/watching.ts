/** Tells a session that somebody sees it, which holds back its notifications. */

import type { Channel } from "../protocol/channel";
import type { NotifyRequest } from "./messages";

const RENEW_MS = 10_000;

/** Returns what ends it. */
export function keepWatching(channel: Channel, ref: number): () => void {
  const report = (visible: boolean): void =>
    channel.send<NotifyRequest>({ type: "watch", ref, visible });
  const timer = setInterval(report, RENEW_MS, true);
  report(true);
  return () => {
    clearInterval(timer);
    report(false);
  };
}
