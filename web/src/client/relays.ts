/** The relays that this app uses. Each has its own dialler, which learns what works for it. */

import { websocketDialler } from "../platform/transports/websocket";
import { hasWebTransport, webTransportDialler } from "../platform/transports/webtransport";
import type { Dial } from "../protocol/transport";
import { dialEarly } from "./early-dial";
import { raceTransports } from "./race-transports";

const diallers = new Map<string, Dial>();

/** Dials channels at the relay with this origin. */
export function diallerOf(origin: string): Dial {
  const dial = diallers.get(origin) ?? newDialler(origin);
  diallers.set(origin, dial);
  return dial;
}

/** Begins to dial a machine, for whoever next dials it at that relay. */
export function dialEarlyAt(origin: string, machineId: string): void {
  diallers.set(origin, dialEarly(diallerOf(origin), machineId));
}

function newDialler(origin: string): Dial {
  const overWebSocket = websocketDialler(origin);
  return hasWebTransport() && origin.startsWith("https:")
    ? raceTransports(webTransportDialler(origin), overWebSocket)
    : overWebSocket;
}
