/** Shows each push as a notification, and opens its session when that is tapped. */

import { withTimeout } from "../platform/timeout";
import { read } from "../platform/storage/database";
import type { Push } from "../protocol/messages";
import { storeTap } from "../platform/stored-tap";

declare const self: ServiceWorkerGlobalScope;

const ICON = "icons/icon-192.png";
/** A browser gives a worker little time to show a push, and less to act on a tap. */
const STORAGE_MS = { push: 2000, tap: 500 };

/** Adds the service worker's listeners for pushes and taps. */
export function handlePushes(): void {
  self.addEventListener("push", (event) => event.waitUntil(show(event.data)));
  self.addEventListener("notificationclick", (event) => {
    event.notification.close();
    event.waitUntil(open(event.notification.data as Push | null));
  });
}

/** Safari ends a subscription whose pushes aren't shown, so even a garbled one is. */
async function show(data: PushMessageData | null): Promise<void> {
  const push = parse(data);
  const machineName = push && (await nameOfSender(push));
  if (machineName === undefined) {
    return self.registration.showNotification("Transom", {
      body: "This is from a machine that is no longer paired. Revoke this device there to stop these.",
      tag: "forgotten",
      icon: ICON,
    });
  }
  const options: NotificationOptions & { renotify: boolean } = {
    body: push?.body ?? "A session needs you.",
    tag: `${push?.machine}/${push?.session}`,
    renotify: true,
    icon: ICON,
    data: push,
  };
  const title = push ? `${push.title} · ${machineName}` : "Transom";
  await self.registration.showNotification(title, options);
  if (push) await setBadge(push).catch(() => {});
}

/**
 * What this browser calls the machine, or undefined if it has forgotten it. If storage can't say,
 * the push is shown: only a machine that was paired can have sent it.
 */
function nameOfSender({ machine, machineName }: Push): Promise<string | undefined> {
  return read("pairings", (store) => store.get(machine), STORAGE_MS.push).then(
    (pairing) => pairing && (pairing.customName ?? machineName),
    () => machineName,
  );
}

function parse(data: PushMessageData | null): Push | null {
  try {
    const push = data?.json() as Push;
    return typeof push.machine === "string" ? push : null;
  } catch {
    return null;
  }
}

/**
 * Sets the number on the icon. A push counts only its own machine's waiting sessions, so each
 * notification of another machine counts as one. The page corrects this when it opens.
 */
async function setBadge({ machine, waiting }: Push): Promise<void> {
  const shown = (await self.registration.getNotifications()).map((it) => it.data as Push | null);
  const elsewhere = shown.filter((push) => push?.session && push.machine !== machine);
  await self.navigator.setAppBadge(waiting + elsewhere.length);
}

async function open(push: Push | null): Promise<void> {
  const windows = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  // A static host may have other pages, outside the app's directory.
  const window = windows.find(({ url }) => url.startsWith(self.registration.scope));
  const { machine = "", session = "", offer = "" } = push ?? {};
  const at = String(Date.now());
  const tapped = new URLSearchParams({ machine, session, offer: String(offer), at }).toString();
  if (session)
    await withTimeout(STORAGE_MS.tap, storeTap(tapped), () => new Error()).catch(() => {});
  if (window) {
    window.postMessage({ tapped });
    await window.focus();
  } else {
    await self.clients.openWindow(`./?${tapped}`);
  }
}
