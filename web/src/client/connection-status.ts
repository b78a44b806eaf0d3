/** What the user is told about each state of a connection. */

import { appUpgrade } from "../platform/hosting";
import { FINAL_MESSAGES } from "../protocol/errors";
import { type ConnectionState, isFinal } from "./reconnecting-channel";

/** A short label, the `tone` that picks its colour, and advice if there is any. */
export interface ConnectionStatus {
  tone: "good" | "waiting" | "bad";
  label: string;
  advice?: string;
}

const waiting = (label: string, advice?: string): ConnectionStatus => ({
  tone: "waiting",
  label,
  advice,
});
const bad = (label: string, advice: string): ConnectionStatus => ({ tone: "bad", label, advice });

const STATUSES: Record<ConnectionState, ConnectionStatus> = {
  online: { tone: "good", label: "Connected" },
  connecting: waiting("Connecting…"),
  stalled: waiting("Not responding…"),
  dropped: waiting("Reconnecting…"),
  busy: waiting("Too many connections", "The relay is turning new ones away. Still trying."),
  relayDown: bad(
    "Relay unreachable",
    "The relay does not answer. Still trying. If it has moved, give its new address in Settings.",
  ),
  machineOffline: bad(
    "Machine offline",
    "It may be asleep, or Transom is not running there (“transom up”). Still trying.",
  ),
  garbled: bad("Bad answer", "What came back could not be verified or read. Still trying."),
  refused: bad("Refused", "The machine turned the connection down. Still trying."),
  get appOutdated() {
    const { label, advice } = appUpgrade();
    return bad(label, `The machine runs a newer Transom than this app. ${advice}`);
  },
  daemonOutdated: bad("Upgrade the machine", "It runs an older Transom than this app can talk to."),
  revoked: bad("Access revoked", FINAL_MESSAGES.revoked),
  unknown: bad("Not paired", FINAL_MESSAGES.unknown),
  expired: bad("Pairing expired", FINAL_MESSAGES.expired),
};

const NO_NETWORK = bad("You are offline", "Transom reconnects when this device has a network.");

const NOT_RUNNING = bad(
  "Transom is not running",
  "Run “transom up” on this computer. If you have joined a relay since, run “transom pair”.",
);

/**
 * The text for a state. `builtInRelay` means that the relay is part of the daemon on this computer,
 * so that the network doesn't matter.
 */
export function statusOf(
  state: ConnectionState,
  networkUp: boolean,
  builtInRelay = false,
): ConnectionStatus {
  if (builtInRelay) return state === "relayDown" ? NOT_RUNNING : STATUSES[state];
  return networkUp || isFinal(state) || state === "online" ? STATUSES[state] : NO_NETWORK;
}
