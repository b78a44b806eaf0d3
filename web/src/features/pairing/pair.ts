/** Pairs this browser with the machine of a link. */

import { pairingsChanged } from "../../client/machines";
import { logConnectionFailure, logError } from "../../platform/log";
import { type Cause, Disconnected, WireError, causeOf, messageOf } from "../../protocol/errors";
import { type Paired, beginPairing } from "../../protocol/handshake";
import type { PairingLink } from "../../protocol/link";
import { type KeyPair, generateKeyPair } from "../../protocol/noise";
import { keyForPairing, savePairing } from "../../platform/storage/pairings";

const TIMEOUT_MS = 20_000;

const STATUS_CAUSES: Record<number, Cause> = {
  429: "busy",
  503: "machineOffline",
  504: "machineOffline",
};

const EXPLANATIONS: Partial<Record<Cause, string>> = {
  refused:
    "This link has expired or has been used. Run “transom pair” on your computer for a new one.",
  machineOffline:
    "Your computer does not answer. It may be asleep. Check “transom status” there, then try again.",
  relayDown: "The relay can't be reached. Check your connection, then try again.",
  busy: "The relay is turning requests away. Wait a moment, then try again.",
  appOutdated: "Your computer runs a newer Transom than the relay serves. Upgrade the relay.",
  daemonOutdated: "Your computer runs an older Transom than this app. Upgrade it there.",
};

/** Pairs and stores the keys. Rejects with an error whose message tells the user what to do. */
export async function pair(link: PairingLink, label: string): Promise<void> {
  const key = await keyForPairing(link).catch(storageFailed);
  const paired = await exchange(link, key, label).catch((error: unknown) => {
    logConnectionFailure(
      link.machineId,
      error instanceof WireError ? "not stored" : causeOf(error),
    );
    throw new Error(explain(error));
  });
  await savePairing(link, paired).catch(storageFailed);
  // Without this a browser may clear the keys of a site that has not been visited for a while.
  navigator.storage?.persist?.().catch(() => {});
  await pairingsChanged();
}

/** A first guess at what to call this device, such as "iPhone" or "Firefox on Linux". */
export function guessLabel(agent: string): string {
  const system = /iPhone|iPad|Android|Windows|Mac|CrOS|Linux(?!.*Android)/.exec(agent)?.[0];
  if (system === "iPhone" || system === "iPad") return system;
  if (system === "Android") return agent.includes("Mobile") ? "Android phone" : "Android tablet";
  const browser = ["Firefox", "Edg", "Chrome", "Safari"].find((name) => agent.includes(name));
  const name = browser === "Edg" ? "Edge" : (browser ?? "Browser");
  return system ? `${name} on ${system.replace("CrOS", "ChromeOS")}` : name;
}

function explain(error: unknown): string {
  if (error instanceof WireError) return `Your computer could not pair. ${error.message}`;
  const cause = causeOf(error);
  // That is the address of the relay inside the daemon.
  if (cause === "relayDown" && location.origin.startsWith("http://localhost:")) {
    return "Transom is not running on this computer. Run “transom up”, then “transom pair”.";
  }
  return EXPLANATIONS[cause] ?? "The answer did not come from your computer.";
}

async function exchange(link: PairingLink, key: KeyPair, label: string): Promise<Paired> {
  const handshake = await beginPairing(link, key, await generateKeyPair(), { label, errors: true });
  const response = await fetch(`/api/pair/${link.machineId}`, {
    method: "POST",
    body: handshake.request,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => undefined);
  if (!response?.ok) throw new Disconnected(STATUS_CAUSES[response?.status ?? 0] ?? "relayDown");
  const answer = await response.arrayBuffer().catch(() => undefined);
  if (!answer) throw new Disconnected("relayDown");
  return handshake.finish(new Uint8Array(answer));
}

function storageFailed(error: unknown): never {
  logError("IndexedDB", error);
  if (error instanceof Error && error.name === "QuotaExceededError") {
    throw new Error("This browser has no room to store a key. Free some space, then try again.");
  }
  throw new Error(
    `This browser would not store a key (${messageOf(error)}). Leave private browsing, or exclude this site from Lockdown Mode, then try again.`,
  );
}
