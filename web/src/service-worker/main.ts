/** The service worker. Each version of the app has a cache of its own, so files never mix. */

import { handlePushes } from "./notifications";

declare const self: ServiceWorkerGlobalScope;
/** Filled in by the build. */
declare const BUILD: { version: string; entry: string; files: string[] };

const PREFIX = "transom-app-";
const CACHE = PREFIX + BUILD.version;

handlePushes();
self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("message", (event) => {
  if (event.data === "activate") event.waitUntil(self.skipWaiting());
});
self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (origin !== location.origin || event.request.method !== "GET") return;
  const path = pathname === "/pair" ? "/" : pathname;
  if (path === "/" || path.startsWith("/assets/") || BUILD.files.includes(path)) {
    event.respondWith(serve(path));
  }
});

async function install(): Promise<void> {
  const page = await fetch("/", { cache: "no-cache" });
  // While a relay is being upgraded, the page and this worker can come from different versions.
  if (!(await page.clone().text()).includes(BUILD.entry)) throw new Error("mixed versions");
  const cache = await caches.open(CACHE);
  await cache.addAll(BUILD.files);
  await cache.put("/", page);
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
  const response = await fetch(path);
  // An asset's name holds its hash, so whatever answers to it belongs to this version.
  if (response.ok && path.startsWith("/assets/")) cache.put(path, response.clone()).catch(() => {});
  return response;
}
