/** The page's side of the service worker: installs it, and moves to a new version in one step. */

import { signal } from "@preact/signals";
import { toast } from "../design/toast";

export const updateReady = signal(false);
let registration: ServiceWorkerRegistration | undefined;

export async function watchForUpdates(): Promise<void> {
  if (!("serviceWorker" in navigator) || import.meta.env.DEV) return;
  const { serviceWorker } = navigator;
  let controlled = serviceWorker.controller !== null;
  // Every tab reloads, since the files of the version that it runs are about to be deleted.
  serviceWorker.addEventListener("controllerchange", () => {
    if (controlled) location.reload();
    controlled = true;
  });

  // The app works without a worker; it only starts more slowly.
  registration = await serviceWorker.register("/sw.js").catch(() => undefined);
  if (registration?.waiting) return applyUpdate();
  const offerWhenInstalled = (): void =>
    registration?.installing?.addEventListener("statechange", () => {
      if (!controlled || !registration?.waiting || updateReady.peek()) return;
      updateReady.value = true;
      toast("A new version is ready.", { label: "Update", run: applyUpdate });
    });
  offerWhenInstalled();
  registration?.addEventListener("updatefound", offerWhenInstalled);

  // An installed app can go for weeks without the navigation at which browsers look.
  const look = (): void => void (document.hidden || registration?.update().catch(() => {}));
  document.addEventListener("visibilitychange", look);
  addEventListener("vite:preloadError", look);
}

export function applyUpdate(): void {
  registration?.waiting?.postMessage("activate");
}
