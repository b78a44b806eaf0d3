/** Pairs this browser with one machine of a link. */

import { pairingsChanged } from "../../client/machines";
import { appUpgrade } from "../../platform/hosting";
import { logConnectionFailure, logError } from "../../platform/log";
import { OtherDaemonKey, keyForPairing, savePairing } from "../../platform/storage/pairings";
import { describeThisDevice } from "../../platform/this-device";
import { checkRelay, postPairing } from "../../platform/transports/pairing-request";
import { type Cause, Disconnected, WireError, causeOf, messageOf } from "../../protocol/errors";
import { type Paired, beginPairing } from "../../protocol/handshake";
import type { LinkPart } from "../../protocol/link";
import { type KeyPair, generateKeyPair } from "../../protocol/noise";
import { relayName } from "../../protocol/relay-origin";

const EXPLANATIONS: Partial<Record<Cause, string>> = {
  refused:
    "This link has expired or has been used. Run “transom pair” on your computer for a new one.",
  machineOffline:
    "Your computer does not answer. It may be asleep. Check “transom status” there, then try again.",
  busy: "The relay is turning requests away. Wait a moment, then try again.",
  daemonOutdated: "Your computer runs an older Transom than this app. Upgrade it there.",
};

/** Pairs and stores the keys. Rejects with an error whose message tells the user what to do. */
export async function pair(part: LinkPart, label: string): Promise<void> {
  const { origin, machineId } = part;
  const key = await keyForPairing(part).catch(storageFailed);
  const health = await checkRelay(origin, machineId);
  if (health === "outdated") {
    throw new Error(
      `The relay ${relayName(origin)} is too old for an app that it doesn't serve. Upgrade the relay, then try again. The link has not been used.`,
    );
  }
  const exchanged =
    health === "ready" ? exchange(part, key, label) : Promise.reject(new Disconnected("relayDown"));
  const paired = await exchanged.catch((error: unknown) => {
    logConnectionFailure(machineId, error instanceof WireError ? "not stored" : causeOf(error));
    throw new Error(explain(error, origin));
  });
  await savePairing(part, paired).catch(storageFailed);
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

function explain(error: unknown, origin: string): string {
  if (error instanceof WireError) return `Your computer could not pair. ${error.message}`;
  const cause = causeOf(error);
  if (cause === "relayDown") return explainRelayDown(origin);
  if (cause === "appOutdated") {
    return `Your computer runs a newer Transom than this app. ${appUpgrade().advice}`;
  }
  return EXPLANATIONS[cause] ?? "The answer did not come from your computer.";
}

function explainRelayDown(origin: string): string {
  // That is the address of the relay inside the daemon.
  if (!origin.startsWith("http://localhost:")) {
    return `The relay ${relayName(origin)} can't be reached. Check your connection, then try again.`;
  }
  return origin === location.origin
    ? "Transom is not running on this computer. Run “transom up”, then “transom pair”."
    : "A machine that has joined no relay takes only its own app. Open the link in a browser on that computer.";
}

async function exchange(part: LinkPart, key: KeyPair, label: string): Promise<Paired> {
  const request = { label, errors: true, ...describeThisDevice() } as const;
  const handshake = await beginPairing(part, key, await generateKeyPair(), request);
  return handshake.finish(await postPairing(part.origin, part.machineId, handshake.request));
}

function storageFailed(error: unknown): never {
  if (error instanceof OtherDaemonKey) throw error;
  logError("IndexedDB", error);
  if (error instanceof Error && error.name === "QuotaExceededError") {
    throw new Error("This browser has no room to store a key. Free some space, then try again.");
  }
  throw new Error(
    `This browser would not store a key (${messageOf(error)}). Leave private browsing, or exclude this site from Lockdown Mode, then try again.`,
  );
}
