/** The service worker. Each version of the app has a cache of its own, so files never mix. */

import { PAGE, fetchAppFile } from "./app-files";
import { handlePushes } from "./notifications";

declare const self: ServiceWorkerGlobalScope;
/**
 * Filled in by the build. `files` are cached from the start, and the page links to `linked`. Paths
 * are relative to the app's directory, which is also this worker's.
 */
declare const BUILD: { version: string; linked: string[]; files: string[] };

const PREFIX = "transom-app-";
const CACHE = PREFIX + BUILD.version;
const DIRECTORY = new URL(".", location.href).pathname;
/** The other paths at which the page is served. */
const PAGE_ALIASES = ["", "pair"];

handlePushes();
self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("message", (event) => {
  if (event.data === "activate") event.waitUntil(self.skipWaiting());
});
self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (origin !== location.origin || !pathname.startsWith(DIRECTORY)) return;
  if (event.request.method !== "GET") return;
  const asked = pathname.slice(DIRECTORY.length);
  const path = PAGE_ALIASES.includes(asked) ? PAGE : asked;
  if (path === PAGE || path.startsWith("assets/") || BUILD.files.includes(path)) {
    event.respondWith(serve(path));
  }
});

/** If this fails, the version in use stays, and the browser tries again at its next check. */
async function install(): Promise<void> {
  const page = await fetchRequired(PAGE);
  // During an upgrade, and for as long as a host's own cache keeps the old page, the page and this
  // worker can come from different versions.
  const html = await page.clone().text();
  if (!BUILD.linked.every((path) => html.includes(path))) throw new Error("mixed versions");
  const cache = await caches.open(CACHE);
  await Promise.all(BUILD.files.map(async (path) => cache.put(path, await fetchRequired(path))));
  await cache.put(PAGE, page);
}

async function fetchRequired(path: string): Promise<Response> {
  const response = await fetchAppFile(path);
  if (!response.ok) throw new Error(`${path} is missing`);
  return response;
}

async function activate(): Promise<void> {
  await self.clients.claim();
  for (const name of await caches.keys()) {
    if (name.startsWith(PREFIX) && name !== CACHE) await caches.delete(name);
  }
}

async function serve(path: string): Promise<Response> {
  const cache = await caches.open(CACHE);
  const cached = await cache.match(path, { ignoreVary: true });
  if (cached) return cached;
  const response = await fetchAppFile(path);
  // An asset's name holds its hash, so whatever answers to it belongs to this version.
  if (response.ok && path.startsWith("assets/")) cache.put(path, response.clone()).catch(() => {});
  return response;
}
