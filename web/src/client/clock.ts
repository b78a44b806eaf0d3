/** The daemon's wall clock, as each channel has read it. With it, a message can say when it left. */

import type { Channel } from "../protocol/channel";
import type { Answer } from "../protocol/messages";

const offsets = new WeakMap<Channel, number>();

/**
 * Needs the `send` capability. It never rejects: without an answer, the last reading stands.
 * A slow answer makes the clock seem behind, so a message can seem older than it is, not younger.
 */
export async function readClock(channel: Channel): Promise<void> {
  const keep = ({ now }: Answer<"clock">): void => void offsets.set(channel, now - Date.now());
  await channel.request({ type: "clock" }, keep).catch(() => {});
}

/** Undefined until this channel has read the clock. */
export function daemonTime(channel: Channel): number | undefined {
  const offset = offsets.get(channel);
  return offset === undefined ? undefined : Date.now() + offset;
}
