/** Empties this origin's storage. A static host can't send `Clear-Site-Data`, so a script does it. */

/** Chromium's Storage Buckets. */
interface Buckets {
  keys(): Promise<string[]>;
  delete(name: string): Promise<void>;
}

/** Rejects if anything may be left. */
export async function clearStorage(): Promise<void> {
  localStorage.clear();
  const buckets = (navigator as { storageBuckets?: Buckets }).storageBuckets;
  await Promise.all([
    clearDatabases(),
    clearNamed(caches),
    buckets && clearNamed(buckets),
    clearFiles(),
  ]);
}

async function clearNamed(store: Buckets | CacheStorage): Promise<void> {
  for (const name of await store.keys()) await store.delete(name);
}

async function clearDatabases(): Promise<void> {
  for (const { name = "" } of await indexedDB.databases()) {
    await new Promise((resolve, reject) => {
      const request = indexedDB.deleteDatabase(name);
      request.onsuccess = resolve;
      request.onerror = () => reject(new Error("An earlier preview's data could not be deleted."));
    });
  }
}

async function clearFiles(): Promise<void> {
  // Where this fails, as in a private tab, it failed for the earlier page too.
  const root = await navigator.storage?.getDirectory?.().catch(() => undefined);
  if (!root) return;
  const names = [];
  for await (const name of root.keys()) names.push(name);
  for (const name of names) await root.removeEntry(name, { recursive: true });
}
