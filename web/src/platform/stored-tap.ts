/**
 * The last tap on a notification, which the service worker leaves for the page. After a cold start
 * on iOS, the page may get neither the worker's message nor the URL that the worker asked for.
 */

/** A cache, because both sides can reach one and it needs no new version of the database. */
const CACHE = "transom-tap";
const KEY = "/tap";

export async function storeTap(query: string): Promise<void> {
  await (await caches.open(CACHE)).put(KEY, new Response(query));
}

/** Gives the tap to one caller only, in whichever tab. */
export async function takeTap(): Promise<string | undefined> {
  const query = await (await caches.match(KEY, { cacheName: CACHE }))?.text();
  return query && (await caches.delete(CACHE)) ? query : undefined;
}
