/** Tells the daemon that somebody sees an attachment, so that it sends no push for the session. */

import type { ReadonlySignal } from "@preact/signals";
import type { Channel } from "../../protocol/channel";
import type { NotifyRequest } from "../../protocol/push";

/** The daemon lets a `watch` lapse, since a sleeping phone can leave its socket open. */
const RENEW_MS = 10_000;

/** Reports the attachment as watched whenever it is not `covered`. Returns what ends that. */
export function reportWatching(
  channel: Channel,
  ref: number,
  covered: ReadonlySignal<boolean>,
): () => void {
  const report = (visible: boolean): void =>
    channel.send<NotifyRequest>({ type: "watch", ref, visible });
  const timer = setInterval(() => covered.peek() || report(true), RENEW_MS);
  const stopFollowing = covered.subscribe((isCovered) => report(!isCovered));
  return () => {
    clearInterval(timer);
    stopFollowing();
    report(false);
  };
}
