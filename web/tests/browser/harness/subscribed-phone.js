/** Chromium with notifications on, and the real service worker. */

import { PHONE } from "./phone.js";
import { until } from "./processes.js";

/**
 * A paired phone with notifications on. A browser's own push service is on the internet, so
 * `subscribe` is pointed at ours, and `forward` hands what that received to the worker. `app` is
 * the address to which the machine's pairing links lead.
 */
export async function openSubscribedPhone(
  world,
  service,
  machine = world.machine,
  app = world.relay.url,
) {
  const permissions = ["notifications", "clipboard-read", "clipboard-write"];
  const options = { ...PHONE, serviceWorkers: "allow", permissions, baseURL: app };
  const phone = await world.device(options);
  const context = phone.page.context();
  await redirectSubscriptions(context, service, phone);
  await phone.pair(machine);
  await phone.press("Settings");
  await phone.page.getByLabel("Tell me when a session waits").tap();
  await phone.page.getByRole("button", { name: /Send a test/ }).tap();
  await phone.sees("Sent");

  const worker = await until(() => context.serviceWorkers()[0], "the service worker");
  const cdp = await context.newCDPSession(phone.page);
  let registrationId;
  cdp.on("ServiceWorker.workerRegistrationUpdated", ({ registrations }) => {
    registrationId ??= registrations[0]?.registrationId;
  });
  await cdp.send("ServiceWorker.enable");
  await until(() => registrationId);

  const shown = () =>
    worker.evaluate(async () =>
      (await self.registration.getNotifications()).map(({ title, body }) => ({ title, body })),
    );
  const deliver = (push) =>
    cdp.send("ServiceWorker.deliverPushMessage", {
      origin: new URL(app).origin,
      registrationId,
      data: JSON.stringify(push),
    });
  return Object.assign(phone, {
    isSubscribed: () => Boolean(phone.subscription),
    shown,
    /** Makes the worker's messages vanish, as they can after a cold start on iOS. */
    loseMessages: () => worker.evaluate(() => void (self.Client.prototype.postMessage = () => {})),
    /** Hands `push` to the worker, and returns the notification for which `matches` holds. */
    receive: (push, matches) =>
      // Chromium forgets a notification if it is asked for the list while that is being shown.
      until(async () => {
        const found = (await shown()).find(matches);
        if (!found) await deliver(push);
        return found;
      }, `a notification for "${push.body}"`),
    async forward(body) {
      const push = await until(
        () => phone.subscription.delivered().find((it) => it.body === body),
        body,
      );
      return phone.receive(push, (it) => it.body === body);
    },
    /** No test can touch the system's notification, so this raises the event that a tap would. */
    tap: (body) =>
      worker.evaluate(async (body) => {
        const notification = (await self.registration.getNotifications()).find(
          (it) => it.body === body,
        );
        const event = new self.NotificationEvent("notificationclick", { notification });
        let opened, work;
        self.clients.openWindow = async (url) => void (opened = url);
        event.waitUntil = (promise) => (work = promise);
        self.dispatchEvent(event);
        // Only a real tap may take the focus.
        await work.catch(() => {});
        return opened;
      }, body),
  });
}

/**
 * Makes the pages of `context` subscribe at our push service. `phone.subscription` is the mailbox
 * while the browser is subscribed, and `phone.mailbox` is the latest one, even after that.
 */
export async function redirectSubscriptions(context, service, phone) {
  await context.exposeFunction("pushService", (action, key) => {
    if (action === "subscribe") {
      if (phone.refusesToSubscribe) throw new Error("Registration failed");
      phone.subscription = phone.mailbox = service.mailbox(Buffer.from(key).toString("base64url"));
    }
    if (action === "unsubscribe") phone.subscription = null;
    const made = phone.subscription ?? null;
    return made && { endpoint: made.endpoint, keys: { p256dh: made.p256dh, auth: made.auth } };
  });
  await context.addInitScript(() => {
    const ask = async (...args) => {
      const json = await window.pushService(...args);
      return json && { ...json, toJSON: () => json, unsubscribe: () => ask("unsubscribe") };
    };
    PushManager.prototype.getSubscription = () => ask("get");
    PushManager.prototype.subscribe = (given) => ask("subscribe", [...given.applicationServerKey]);
    navigator.setAppBadge = async (count) => void (window.badge = count);
  });
}
