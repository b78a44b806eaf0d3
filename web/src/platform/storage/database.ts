/** Transactions on the app's IndexedDB database, for the page and for the service worker. */

import { type IDBPDatabase, type IDBPObjectStore, type StoreNames, openDB } from "idb";
import { withTimeout } from "../timeout";
import { MIGRATIONS, type Schema } from "./schema";

const NAME = "transom";
/** Safari is reported to leave a request to open a database unanswered. */
const TIMEOUT_MS = 8000;

type StoreName = StoreNames<Schema>;
type TransactionBody<Name extends StoreName, Mode extends IDBTransactionMode, T> = (
  store: IDBPObjectStore<Schema, [Name], Name, Mode>,
) => Promise<T>;

/** Reads from one store. Opening the database and reading may each take `timeoutMs`. */
export function read<Name extends StoreName, T>(
  name: Name,
  action: TransactionBody<Name, "readonly", T>,
  timeoutMs = TIMEOUT_MS,
): Promise<T> {
  return transact(name, "readonly", action, timeoutMs);
}

/** Writes to one store, and resolves once the change is committed. */
export async function change<Name extends StoreName>(
  name: Name,
  action: TransactionBody<Name, "readwrite", unknown>,
): Promise<void> {
  await transact(name, "readwrite", action, TIMEOUT_MS);
}

/** Opens the database each time: Safari drops connections that were held in the background. */
async function transact<Name extends StoreName, Mode extends IDBTransactionMode, T>(
  name: Name,
  mode: Mode,
  action: TransactionBody<Name, Mode, T>,
  timeoutMs: number,
): Promise<T> {
  const late = (): Error => new Error("IndexedDB does not answer");
  const opening = open();
  try {
    const transaction = (await withTimeout(timeoutMs, opening, late)).transaction(name, mode);
    const done = Promise.all([action(transaction.objectStore(name)), transaction.done]);
    const [result] = await withTimeout(timeoutMs, done, late);
    return result;
  } finally {
    // This also closes a database that opens after the timeout.
    opening.then((database) => database.close()).catch(() => {});
  }
}

function open(): Promise<IDBPDatabase<Schema>> {
  return openDB<Schema>(NAME, MIGRATIONS.length, {
    upgrade(database, oldVersion) {
      for (const migrate of MIGRATIONS.slice(oldVersion)) migrate(database);
    },
  });
}
