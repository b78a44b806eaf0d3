/** Opens a channel: dials the relay, and runs the handshake with the device's keys. */

import { channelLog } from "../platform/log";
import { withTimeout } from "../platform/timeout";
import type { ClientCapability } from "../protocol/capabilities";
import { Channel, type ChannelObserver } from "../protocol/channel";
import { Disconnected } from "../protocol/errors";
import { type Credentials, beginChannel } from "../protocol/handshake";
import { generateKeyPair } from "../protocol/noise";
import { type BeginZstd, Joiner } from "../protocol/records";
import type { Dial } from "../protocol/transport";

/**
 * The relay learns only much later that a machine has gone to sleep, and accepts channels for it
 * until then. So if the relay has answered and the handshake doesn't, the machine is offline.
 */
const HANDSHAKE_TIMEOUT_MS = 6000;

/** Opens one channel, or rejects with `Disconnected`. Aborting `signal` closes what was opened. */
export type OpenChannel = (observer: ChannelObserver, signal: AbortSignal) => Promise<Channel>;

/**
 * Makes the function that opens channels to one machine, each asking for `caps`. A channel also
 * asks for `zstd` if `loadZstd` succeeds before the handshake does: it never waits for that.
 */
export function channelOpener(
  dial: Dial,
  credentials: Credentials,
  caps: ClientCapability[],
  loadZstd?: () => Promise<BeginZstd>,
): OpenChannel {
  return async (observer, signal) => {
    let zstd: BeginZstd | undefined;
    loadZstd?.().then(
      (loaded) => (zstd = loaded),
      () => {},
    );
    const handshake = await beginChannel(credentials, await generateKeyPair());
    if (signal.aborted) throw new Disconnected("dropped");
    const transport = await dial(credentials.machineId, signal, handshake.request);
    const silent = (): Error => new Disconnected("machineOffline");
    const ciphers = await handshake.finish(
      await withTimeout(HANDSHAKE_TIMEOUT_MS, transport.receive(), silent),
    );
    const named: ClientCapability[] = zstd ? [...caps, "zstd"] : caps;
    return new Channel(transport, ciphers, named, observer, channelLog, new Joiner(zstd));
  };
}
