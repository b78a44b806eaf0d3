/** What a channel needs from whatever carries its frames to the relay. */

import type { Bytes } from "./bytes";

export interface Transport {
  kind: "WebSocket" | "WebTransport";
  send(frame: Bytes): void;
  /** The next frame, for one caller at a time. Rejects with `Disconnected` after the last. */
  receive(): Promise<Bytes>;
  close(): void;
}

/** Opens a transport, or rejects with `Disconnected`. An abort closes it, even once it is open. */
export type Dial = (machineId: string, signal: AbortSignal) => Promise<Transport>;
