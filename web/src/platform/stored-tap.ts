/**
 * The last tap on a notification, which the service worker leaves for the page. After a cold start
 * on iOS, the page may get neither the worker's message nor the URL that the worker asked for.
 */

/** The Cache API serves because the page and the worker both have it, and it needs no migration. */
const CACHE = "transom-tap";
const KEY = "/tap";

/** Stores a tap, as a query string that names its machine and session. */
export async function storeTap(query: string): Promise<void> {
  await (await caches.open(CACHE)).put(KEY, new Response(query));
}

/** Removes and returns the stored tap. Only one caller gets it, even across tabs. */
export async function takeTap(): Promise<string | undefined> {
  const query = await (await caches.match(KEY, { cacheName: CACHE }))?.text();
  return query && (await caches.delete(CACHE)) ? query : undefined;
}
