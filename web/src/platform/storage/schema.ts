/**
 * What the app keeps in IndexedDB, and the steps that bring an older database up to date.
 * Browsers hold what earlier releases wrote, so a field may be added but never renamed or removed.
 */

import type { DBSchema, IDBPDatabase } from "idb";
import type { Bytes } from "../../protocol/bytes";

/** A device's key pair, with the private key encrypted under `wrapper`. */
export interface WrappedKey {
  wrapper: CryptoKey;
  iv: Bytes;
  wrapped: ArrayBuffer;
  publicKey: Bytes;
}

/** A finished pairing with a machine. */
export interface StoredPairing {
  machineId: string;
  machineName: string;
  /** What the user calls the machine in this browser, if not by its own name. */
  customName?: string;
  /** The origin of the machine's relay. Release 0.1.0 stored none, and meant the app's own. */
  relay?: string;
  daemonKey: Bytes;
  deviceId: string;
  /** Unix seconds. Only a pairing through the relay inside the daemon expires. */
  expiresAt?: number;
  /** The device ids under which this browser has paired, or tried to, with the machine before. */
  earlierIds?: string[];
  key: WrappedKey;
}

/** A pairing under way. It is stored because only the key that first used a link may use it again. */
export interface PairingAttempt {
  machineId: string;
  /** Identifies the link without keeping its secret. */
  linkHash: string;
  /** The device ids of earlier attempts. If only the answer was lost, the daemon still lists one. */
  earlierIds?: string[];
  key: WrappedKey;
}

/** The object stores. Each is keyed by machine id. */
export interface Schema extends DBSchema {
  pairings: { key: string; value: StoredPairing };
  attempts: { key: string; value: PairingAttempt };
}

/** Takes the database from one version to the next. */
export type Migration = (database: IDBPDatabase<Schema>) => void;

/** The database's version is the length of this list. Add to its end, and never edit a step. */
export const MIGRATIONS: readonly Migration[] = [createFirstStores];

function createFirstStores(database: IDBPDatabase<Schema>): void {
  database.createObjectStore("pairings", { keyPath: "machineId" });
  database.createObjectStore("attempts", { keyPath: "machineId" });
}
