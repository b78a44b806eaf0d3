/** The page's side of the service worker: installs it, and moves to a new version in one step. */

import { signal } from "@preact/signals";
import { unfinishedAnywhere, unfinishedHere } from "./unfinished";
import { until } from "./until";

/** Whether a new version is installed and waits to be used. */
export const updateReady = signal(false);
let registration: ServiceWorkerRegistration | undefined;

/** Registers the service worker. `onReady` is called once, when a new version waits to be used. */
export async function watchForUpdates(onReady: () => void): Promise<void> {
  if (!("serviceWorker" in navigator) || import.meta.env.DEV) return;
  const { serviceWorker } = navigator;
  let controlled = serviceWorker.controller !== null;
  // Every tab reloads, since the files of the version that it runs are about to be deleted.
  // A tab of an older version doesn't ask before it updates, so there may be work to finish first.
  serviceWorker.addEventListener("controllerchange", () => {
    if (controlled) void until(() => unfinishedHere.value === 0).then(() => location.reload());
    controlled = true;
  });

  // The app works without a worker; it only starts more slowly.
  registration = await serviceWorker.register("sw.js").catch(() => undefined);
  const announce = (): void => {
    if (!controlled || !registration?.waiting || updateReady.peek()) return;
    updateReady.value = true;
    onReady();
  };
  if (registration?.waiting && (await activateUpdate())) return;
  announce();
  const announceWhenInstalled = (): void =>
    registration?.installing?.addEventListener("statechange", announce);
  announceWhenInstalled();
  registration?.addEventListener("updatefound", announceWhenInstalled);

  // Browsers check for a new worker on navigation, which an installed app may not do for weeks.
  const checkForUpdate = (): void =>
    void (document.hidden || registration?.update().catch(() => {}));
  document.addEventListener("visibilitychange", checkForUpdate);
  addEventListener("vite:preloadError", checkForUpdate);
}

/** Switches every tab to the new version, unless one has unfinished work. Returns whether it did. */
export async function activateUpdate(): Promise<boolean> {
  if (await unfinishedAnywhere()) return false;
  registration?.waiting?.postMessage("activate");
  return true;
}
