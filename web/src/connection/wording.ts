/** A connection's state in a person's words. */

import { type LineState, isFinal } from "./line";

export interface Status {
  tone: "good" | "waiting" | "bad";
  label: string;
  advice?: string;
}

const waiting = (label: string, advice?: string): Status => ({ tone: "waiting", label, advice });
const bad = (label: string, advice: string): Status => ({ tone: "bad", label, advice });

const STATUSES: Record<LineState, Status> = {
  online: { tone: "good", label: "Connected" },
  connecting: waiting("Connecting…"),
  stalled: waiting("Not responding…"),
  dropped: waiting("Reconnecting…"),
  busy: waiting("Too many connections", "The relay is turning new ones away. Still trying."),
  relayDown: bad("Relay unreachable", "The relay does not answer. Still trying."),
  machineOffline: bad(
    "Machine offline",
    "It may be asleep, or Transom is not running there (“transom up”). Still trying.",
  ),
  garbled: bad("Bad answer", "What came back could not be verified or read. Still trying."),
  refused: bad("Refused", "The machine turned the connection down. Still trying."),
  appOutdated: bad("Upgrade the relay", "The machine runs a newer Transom than the relay serves."),
  daemonOutdated: bad("Upgrade the machine", "It runs an older Transom than this app can talk to."),
  revoked: bad("Access revoked", "This device was revoked. Pair it again to use the machine."),
  unknown: bad("Not paired", "The machine does not know this device. Pair it again."),
  expired: bad("Pairing expired", "A pairing made without a relay lasts 12 hours. Pair again."),
};

const NO_NETWORK = bad("You are offline", "Transom reconnects when this device has a network.");

export function statusOf(state: LineState, networkUp: boolean): Status {
  // The embedded relay is reachable with no network at all.
  return networkUp || isFinal(state) || state === "online" ? STATUSES[state] : NO_NETWORK;
}
