/** The app's IndexedDB database, for the page and for the service worker. */

import { withTimeout } from "../timeout";

const DATABASE = { name: "transom", version: 1 };
/** Safari is reported to leave a request to open a database unanswered. */
const PATIENCE_MS = 8000;

export type StoreName = "pairings" | "attempts";
type Action = (store: IDBObjectStore) => IDBRequest;

export function read<T>(name: StoreName, action: Action, patienceMs = PATIENCE_MS): Promise<T> {
  return transact(name, action, "readonly", patienceMs);
}

export function change(name: StoreName, action: Action): Promise<void> {
  return transact(name, action, "readwrite", PATIENCE_MS);
}

/** Opens the database each time: Safari drops connections that were held in the background. */
async function transact<T>(
  name: StoreName,
  action: Action,
  mode: IDBTransactionMode,
  patienceMs: number,
): Promise<T> {
  const late = (): Error => new Error("IndexedDB does not answer");
  const opening = open();
  try {
    const transaction = (await withTimeout(patienceMs, opening, late)).transaction(name, mode);
    const request = action(transaction.objectStore(name));
    const done = new Promise<T>((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result as T);
      transaction.onabort = () => reject(transaction.error ?? new Error("IndexedDB gave up"));
    });
    return await withTimeout(patienceMs, done, late);
  } finally {
    opening.then((database) => database.close()).catch(() => {});
  }
}

function open(): Promise<IDBDatabase> {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(DATABASE.name, DATABASE.version);
    opening.onupgradeneeded = () => {
      opening.result.createObjectStore("pairings", { keyPath: "machineId" });
      opening.result.createObjectStore("attempts", { keyPath: "machineId" });
    };
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error ?? new Error("IndexedDB did not open"));
  });
}
