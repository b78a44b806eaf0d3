/**
 * Pairings in IndexedDB. Safari is reported to lose X25519 keys that are stored as they are, so
 * each is wrapped under an AES key that scripts can use and can't read.
 */

import type { Pairing } from "../connection/machine";
import { type Bytes, toHex } from "../protocol/bytes";
import type { Paired } from "../protocol/handshake";
import type { PairingLink } from "../protocol/link";
import { type KeyPair, generateKeyPair } from "../protocol/noise";

const DATABASE = { name: "transom", version: 1 };

interface WrappedKey {
  wrapper: CryptoKey;
  iv: Bytes;
  wrapped: ArrayBuffer;
  publicKey: Bytes;
}

interface StoredPairing extends Omit<Pairing, "deviceKey"> {
  key: WrappedKey;
}

/** A pairing under way. Only the key that first used a link may use it again. */
interface Attempt {
  machineId: string;
  linkHash: string;
  key: WrappedKey;
}

export interface Loaded {
  pairings: Pairing[];
  /** Records whose key this browser can no longer use. They are left as they are. */
  unreadable: number;
}

export async function loadPairings(): Promise<Loaded> {
  const records = await transact<StoredPairing[]>("pairings", (store) => store.getAll());
  const results = await Promise.allSettled(
    records.map(async ({ key, ...rest }) => ({ ...rest, deviceKey: await unwrap(key) })),
  );
  const pairings = results.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
  return { pairings, unreadable: records.length - pairings.length };
}

/** The key to pair with, read back from storage so that no link is spent on one that won't keep. */
export async function keyForPairing(link: PairingLink): Promise<KeyPair> {
  const { machineId } = link;
  const linkHash = toHex(new Uint8Array(await crypto.subtle.digest("SHA-256", link.secret)));
  if ((await attemptFor(machineId))?.linkHash !== linkHash) {
    const attempt: Attempt = { machineId, linkHash, key: await newWrappedKey() };
    await change("attempts", (store) => store.put(attempt));
  }
  return unwrap(await attemptedKey(machineId));
}

export async function savePairing(link: PairingLink, paired: Paired): Promise<void> {
  const { machineId, daemonKey } = link;
  const { deviceId, machineName, expiresAt } = paired;
  const key = await attemptedKey(machineId);
  const record: StoredPairing = { machineId, daemonKey, deviceId, machineName, expiresAt, key };
  await change("pairings", (store) => store.put(record));
}

export async function deletePairing(machineId: string): Promise<void> {
  await change("pairings", (store) => store.delete(machineId));
  await change("attempts", (store) => store.delete(machineId));
}

function attemptFor(machineId: string): Promise<Attempt | undefined> {
  return transact("attempts", (store) => store.get(machineId));
}

async function attemptedKey(machineId: string): Promise<WrappedKey> {
  const attempt = await attemptFor(machineId);
  if (!attempt) throw new Error("the key was not there when it was read back");
  return attempt.key;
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

type StoreName = "pairings" | "attempts";

function change(name: StoreName, action: (store: IDBObjectStore) => IDBRequest): Promise<unknown> {
  return transact(name, action, "readwrite");
}

/** Opens the database each time: Safari drops connections that were held in the background. */
function transact<T>(
  name: StoreName,
  action: (store: IDBObjectStore) => IDBRequest,
  mode: IDBTransactionMode = "readonly",
): Promise<T> {
  return new Promise<IDBDatabase>((resolve, reject) => {
    const opening = indexedDB.open(DATABASE.name, DATABASE.version);
    opening.onupgradeneeded = () => {
      opening.result.createObjectStore("pairings", { keyPath: "machineId" });
      opening.result.createObjectStore("attempts", { keyPath: "machineId" });
    };
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error ?? new Error("IndexedDB did not open"));
  }).then((database) =>
    new Promise<T>((resolve, reject) => {
      const transaction = database.transaction(name, mode);
      const request = action(transaction.objectStore(name));
      transaction.oncomplete = () => resolve(request.result as T);
      transaction.onabort = () => reject(transaction.error ?? new Error("IndexedDB gave up"));
    }).finally(() => database.close()),
  );
}
