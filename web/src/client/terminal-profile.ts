/** Tells a daemon the colours of this browser's terminals, so that sessions can answer for them. */

import { signal } from "@preact/signals";
import type { Channel } from "../protocol/channel";
import type { TerminalProfile } from "../protocol/messages";

/** Set by the part of the app that draws terminals. */
export const terminalProfile = signal<TerminalProfile | undefined>(undefined);

const lastSent = new WeakMap<Channel, TerminalProfile>();

/** Sends the profile, unless the channel has it already. Needs the `terminal` capability. */
export function describeTerminal(channel: Channel): void {
  const profile = terminalProfile.value;
  if (!profile || lastSent.get(channel) === profile) return;
  lastSent.set(channel, profile);
  // Without a profile, sessions answer with their default colours.
  channel.request({ type: "describeTerminal", ...profile }).catch(() => {});
}
