/** The service worker's part: shows each push, and takes a tap to its session. */

import type { Push } from "./messages";

declare const self: ServiceWorkerGlobalScope;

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
  const options: NotificationOptions & { renotify: boolean } = {
    body: push?.body ?? "A session needs you.",
    tag: `${push?.machine}/${push?.session}`,
    renotify: true,
    icon: "/icons/icon-192.png",
    data: push,
  };
  const title = push ? `${push.title} · ${push.machineName}` : "Transom";
  await self.registration.showNotification(title, options);
  if (push) await setBadge(push).catch(() => {});
}

function parse(data: PushMessageData | null): Push | null {
  try {
    const push = data?.json() as Push;
    return typeof push.machine === "string" ? push : null;
  } catch {
    return null;
  }
}

/** Other machines count by their notifications that still stand. The page knows better. */
async function setBadge({ machine, waiting }: Push): Promise<void> {
  const standing = (await self.registration.getNotifications()).map((it) => it.data as Push | null);
  const elsewhere = standing.filter((push) => push?.session && push.machine !== machine);
  await self.navigator.setAppBadge(waiting + elsewhere.length);
}

async function open(push: Push | null): Promise<void> {
  const [window] = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const { machine = "", session = "", offer = "" } = push ?? {};
  const tapped = new URLSearchParams({ machine, session, offer: String(offer) }).toString();
  if (window) {
    window.postMessage({ tapped });
    await window.focus();
  } else {
    await self.clients.openWindow(`/?${tapped}`);
  }
}
