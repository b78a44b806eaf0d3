/** Tells the daemon that somebody sees an attachment, so that it sends no push for the session. */

import type { ReadonlySignal } from "@preact/signals";
import { supports } from "../../protocol/capabilities";
import type { Channel } from "../../protocol/channel";
import * as limits from "../../protocol/generated/limits";

/** The daemon lets a `watch` lapse, since a sleeping phone can leave its socket open. */
const RENEW_MS = limits.WATCH_MS / 3;

/** Reports the attachment as watched whenever it is not `covered`. Returns what ends that. */
export function reportWatching(
  channel: Channel,
  ref: number,
  covered: ReadonlySignal<boolean>,
): () => void {
  if (supports(channel.welcome, "notify") === false) return () => {};
  const report = (visible: boolean): void => channel.send({ type: "watch", ref, visible });
  const timer = setInterval(() => covered.peek() || report(true), RENEW_MS);
  const stopFollowing = covered.subscribe((isCovered) => report(!isCovered));
  return () => {
    clearInterval(timer);
    stopFollowing();
    report(false);
  };
}
