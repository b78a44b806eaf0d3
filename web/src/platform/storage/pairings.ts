/**
 * Pairings in IndexedDB. Safari is reported to lose X25519 keys that are stored as they are, so
 * each is wrapped under an AES key. That is no protection: any script of this origin can unwrap
 * and export them.
 */

import { sha256, toHex } from "../../protocol/bytes";
import type { Credentials, Paired } from "../../protocol/handshake";
import type { LinkPart } from "../../protocol/link";
import { type KeyPair, generateKeyPair } from "../../protocol/noise";
import { change, read } from "./database";
import type { PairingAttempt, StoredPairing, WrappedKey } from "./schema";

const MAX_EARLIER_IDS = 16;

const otherTabs = new BroadcastChannel("pairings");

/** A pairing whose key is ready for use. */
export type Pairing = Omit<StoredPairing, "key"> & Credentials;

/** The result of `loadPairings`. */
export interface LoadedPairings {
  pairings: Pairing[];
  /** The machines whose key this browser can no longer use. Their records are left as they are. */
  unreadable: string[];
}

/** A link has the id of a paired machine, but another key. Only forgetting that machine makes room. */
export class OtherDaemonKey extends Error {
  constructor() {
    super("This link claims to be a machine that is paired, but has another key.");
  }
}

/** Reads every pairing, and unwraps its key. */
export async function loadPairings(): Promise<LoadedPairings> {
  const records = await read("pairings", (store) => store.getAll());
  const results = await Promise.allSettled(
    records.map(async ({ key, ...rest }) => ({ ...rest, deviceKey: await unwrap(key) })),
  );
  const pairings = results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
  const unreadable = records.filter((_, index) => results[index]?.status === "rejected");
  return { pairings, unreadable: unreadable.map(({ machineId }) => machineId) };
}

/**
 * The key with which to use a link: a new one, or the same again on a retry. It is stored and read
 * back first, so that a link is not used up on a key that the browser can't keep.
 */
export async function keyForPairing(link: LinkPart): Promise<KeyPair> {
  const { machineId } = link;
  const linkHash = toHex(await sha256(link.secret));
  const last = await attemptFor(machineId);
  if (last?.linkHash !== linkHash) {
    const ids = last ? [await deviceIdOf(last.key), ...(last.earlierIds ?? [])] : [];
    const earlierIds = ids.slice(0, MAX_EARLIER_IDS);
    const attempt: PairingAttempt = { machineId, linkHash, earlierIds, key: await newWrappedKey() };
    await change("attempts", (store) => store.put(attempt));
  }
  return unwrap((await storedAttempt(machineId)).key);
}

/** Stores a finished pairing, in place of any earlier one with the link's machine. */
export async function savePairing(link: LinkPart, paired: Paired): Promise<void> {
  const { machineId, daemonKey } = link;
  const { deviceId, machineName, expiresAt } = paired;
  const { key, earlierIds: attempted = [] } = await storedAttempt(machineId);
  const last = await earlierPairing(link);
  const ids = new Set(last ? [last.deviceId, ...attempted] : attempted);
  const earlierIds = [...ids].filter((id) => id !== deviceId);
  const record: StoredPairing = {
    machineId,
    relay: link.origin,
    daemonKey,
    deviceId,
    machineName,
    customName: last?.customName,
    expiresAt,
    earlierIds,
    key,
  };
  await change("pairings", (store) => store.put(record));
}

/** Stores what the user calls a machine. An empty name removes it. */
export function saveCustomName(machineId: string, name: string): Promise<void> {
  return update(machineId, { customName: name || undefined });
}

/** Stores the origin of the relay at which a machine is dialled. */
export function saveRelay(machineId: string, relay: string): Promise<void> {
  return update(machineId, { relay });
}

/** Deletes a machine's pairing and its key. */
export async function deletePairing(machineId: string): Promise<void> {
  // The attempt holds the key too, and goes first: if that fails, the user can still try again.
  await change("attempts", (store) => store.delete(machineId));
  await change("pairings", (store) => store.delete(machineId));
}

/** Tells the other tabs to read the pairings again. */
export function announcePairingsChanged(): void {
  otherTabs.postMessage("changed");
}

/** Calls `listener` when another tab has added, changed or removed a pairing. */
export function onPairingsChangedElsewhere(listener: () => void): void {
  otherTabs.addEventListener("message", listener);
}

function update(machineId: string, fields: Partial<StoredPairing>): Promise<void> {
  return change("pairings", async (store) => {
    const record = await store.get(machineId);
    if (record) await store.put({ ...record, ...fields });
  });
}

/** Anyone can write a link with a machine's id, so one with another key must not take its place. */
async function earlierPairing(link: LinkPart): Promise<StoredPairing | undefined> {
  const last = await read("pairings", (store) => store.get(link.machineId));
  if (last && toHex(last.daemonKey) !== toHex(link.daemonKey)) throw new OtherDaemonKey();
  return last;
}

function attemptFor(machineId: string): Promise<PairingAttempt | undefined> {
  return read("attempts", (store) => store.get(machineId));
}

async function storedAttempt(machineId: string): Promise<PairingAttempt> {
  const attempt = await attemptFor(machineId);
  if (!attempt) throw new Error("the key was not there when it was read back");
  return attempt;
}

/** The id that the daemon gives to the device with this key. */
async function deviceIdOf({ publicKey }: WrappedKey): Promise<string> {
  return toHex(await sha256(publicKey)).slice(0, 16);
}

async function newWrappedKey(): Promise<WrappedKey> {
  const { privateKey, publicKey } = await generateKeyPair(true);
  const wrapper = await crypto.subtle.generateKey({ name: "AES-GCM", length: 256 }, false, [
    "wrapKey",
    "unwrapKey",
  ]);
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const wrapped = await crypto.subtle.wrapKey("jwk", privateKey, wrapper, { name: "AES-GCM", iv });
  return { wrapper, iv, wrapped, publicKey };
}

async function unwrap({ wrapper, iv, wrapped, publicKey }: WrappedKey): Promise<KeyPair> {
  const aes = { name: "AES-GCM", iv };
  const privateKey = await crypto.subtle.unwrapKey("jwk", wrapped, wrapper, aes, "X25519", false, [
    "deriveBits",
  ]);
  return { privateKey, publicKey };
}
