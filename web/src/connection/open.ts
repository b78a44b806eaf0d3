/** From stored keys to a channel. */

import { Channel, type ChannelObserver } from "../protocol/channel";
import { type Credentials, beginChannel } from "../protocol/handshake";
import { generateKeyPair } from "../protocol/noise";
import type { Dial } from "../protocol/transport";

/** Rejects with `Disconnected`. An abort closes what was opened. */
export type Open = (observer: ChannelObserver, signal: AbortSignal) => Promise<Channel>;

export function opener(dial: Dial, credentials: Credentials, caps: string[]): Open {
  return async (observer, signal) => {
    const [transport, handshake] = await Promise.all([
      dial(credentials.machineId, signal),
      generateKeyPair().then((ephemeral) => beginChannel(credentials, ephemeral)),
    ]);
    transport.send(handshake.request);
    const ciphers = await handshake.finish(await transport.receive());
    return new Channel(transport, ciphers, caps, observer);
  };
}
