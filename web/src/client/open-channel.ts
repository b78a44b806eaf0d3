/** From stored keys to a channel. */

import { Channel, type ChannelObserver } from "../protocol/channel";
import { channelLog } from "../platform/log";
import { withTimeout } from "../platform/timeout";
import { Disconnected } from "../protocol/errors";
import { type Credentials, beginChannel } from "../protocol/handshake";
import { generateKeyPair } from "../protocol/noise";
import type { Dial } from "../protocol/transport";

/**
 * The relay learns only much later that a machine has gone to sleep, and until then accepts its
 * channels. So silence on a transport that the relay has just opened is the machine's.
 */
const ANSWER_MS = 6000;

/** Rejects with `Disconnected`. An abort closes what was opened. */
export type OpenChannel = (observer: ChannelObserver, signal: AbortSignal) => Promise<Channel>;

export function channelOpener(dial: Dial, credentials: Credentials, caps: string[]): OpenChannel {
  return async (observer, signal) => {
    const [transport, handshake] = await Promise.all([
      dial(credentials.machineId, signal),
      generateKeyPair().then((ephemeral) => beginChannel(credentials, ephemeral)),
    ]);
    transport.send(handshake.request);
    const silent = (): Error => new Disconnected("machineOffline");
    const ciphers = await handshake.finish(
      await withTimeout(ANSWER_MS, transport.receive(), silent),
    );
    return new Channel(transport, ciphers, caps, observer, channelLog);
  };
}
