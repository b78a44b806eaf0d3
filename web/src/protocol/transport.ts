/** What a channel needs from whatever carries its frames to the relay. */

import type { Bytes } from "./bytes";

/** An open connection through the relay to one machine. It carries whole frames, in order. */
export interface Transport {
  kind: "WebSocket" | "WebTransport";
  send(frame: Bytes): void;
  /** Says that someone is typing, so that the next frames are guarded from loss. */
  hurry(): void;
  /** The next frame, for one caller at a time. Rejects with `Disconnected` after the last. */
  receive(): Promise<Bytes>;
  close(): void;
}

/**
 * Opens a transport, or rejects with `Disconnected`. Aborting `signal` closes it, even once open.
 * The frame `first` is sent before any other, with the request itself if the relay takes it there.
 */
export type Dial = (machineId: string, signal: AbortSignal, first?: Bytes) => Promise<Transport>;
