/** The page's side of the service worker: installs it, and moves to a new version in one step. */

import { signal } from "@preact/signals";
import { toast } from "../ui/toast";
import { unfinishedAnywhere, unfinishedHere } from "./unfinished";
import { until } from "./until";

export const updateReady = signal(false);
let registration: ServiceWorkerRegistration | undefined;

export async function watchForUpdates(): Promise<void> {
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
  registration = await serviceWorker.register("/sw.js").catch(() => undefined);
  const offer = (): void => {
    if (!controlled || !registration?.waiting || updateReady.peek()) return;
    updateReady.value = true;
    toast("A new version is ready.", { label: "Update", run: applyUpdate });
  };
  if (registration?.waiting && (await activate())) return;
  offer();
  const offerWhenInstalled = (): void =>
    registration?.installing?.addEventListener("statechange", offer);
  offerWhenInstalled();
  registration?.addEventListener("updatefound", offerWhenInstalled);

  // An installed app can go for weeks without the navigation at which browsers look.
  const look = (): void => void (document.hidden || registration?.update().catch(() => {}));
  document.addEventListener("visibilitychange", look);
  addEventListener("vite:preloadError", look);
}

export function applyUpdate(): void {
  void activate().then((done) => {
    if (!done)
      toast("Not updated: a message, upload or form is unfinished, here or in another tab.");
  });
}

async function activate(): Promise<boolean> {
  if (await unfinishedAnywhere()) return false;
  registration?.waiting?.postMessage("activate");
  return true;
}
