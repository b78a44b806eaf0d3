/**
 * This browser's one push subscription. It is bound to one VAPID key, so the browser makes that
 * key and shares it with each of its machines.
 */

import { signal } from "@preact/signals";
import { fromBase64 } from "../protocol/bytes";
import { messageOf } from "../protocol/errors";
import type { Subscription } from "../protocol/messages";
import { logError } from "./log";
import { load, save } from "./storage/local";
import { withTimeout } from "./timeout";

type Vapid = Pick<Subscription, "vapidPublic" | "vapidPrivate">;

/**
 * The localStorage key of the VAPID key pair, which is stored while the user wants notifications.
 */
const VAPID_KEY = "vapid";
/** A browser that can't reach its push service, or has no worker, may never answer. */
const BROWSER_TIMEOUT_MS = 20_000;
/** Some browsers ask for the permission so quietly that nobody answers. */
const PERMISSION_TIMEOUT_MS = 60_000;

/** The subscription: `null` when notifications are off, and undefined until that is known. */
export const subscription = signal<Subscription | null | undefined>(undefined);

/** Why notifications are off although they are wanted. */
export const failure = signal<string | undefined>(undefined);

const otherTabs = new BroadcastChannel("subscription");
otherTabs.onmessage = () => void restore();

/** Whether this browser has Web Push. On iOS, only an installed app does. */
export const isSupported = (): boolean =>
  "serviceWorker" in navigator && "PushManager" in window && "Notification" in window;

/** Reads the subscription again, since browsers replace or end them at will. It never rejects. */
export function restore(): Promise<void> {
  return exclusively(async () => setSubscription(await subscribeIfWanted())).catch(fail);
}

/** Ends `old`, so that nobody who knows it can push, and subscribes afresh. It never rejects. */
export function renew(old: Subscription): Promise<void> {
  return exclusively(async () => {
    await unsubscribe(old.endpoint);
    const fresh = await subscribeIfWanted();
    if (fresh?.endpoint === old.endpoint) throw new Error("The browser gave no new subscription.");
    setSubscription(fresh);
    otherTabs.postMessage("changed");
  }).catch(fail);
}

/** Asks for permission, and subscribes with a new key. Browsers allow this only during a tap. */
export async function turnOn(): Promise<void> {
  const unanswered = (): Error => new Error("Notifications were not allowed.");
  const permission = await withTimeout(
    PERMISSION_TIMEOUT_MS,
    Notification.requestPermission(),
    unanswered,
  );
  if (permission === "default") throw unanswered();
  if (permission === "denied") {
    throw new Error("The browser blocks this site's notifications. Allow them in its settings.");
  }
  await exclusively(async () => {
    await unsubscribe();
    const vapid = await newVapid();
    const fresh = await subscribe(vapid);
    // Without the key, the next start would show notifications as off while they still came.
    if (!save(VAPID_KEY, vapid)) {
      await unsubscribe();
      throw new Error("Notifications stay off: this browser's storage is full or blocked.");
    }
    setSubscription(fresh);
    otherTabs.postMessage("changed");
  });
}

/** Ends the subscription. This silences even the machines that are offline and can't be told. */
export function turnOff(): Promise<void> {
  return exclusively(async () => {
    if (isSupported()) await unsubscribe();
    save(VAPID_KEY, undefined);
    setSubscription(null);
    otherTabs.postMessage("changed");
  });
}

/** Tabs share the subscription, so one changes it at a time. */
async function exclusively(change: () => Promise<void>): Promise<void> {
  const signal = AbortSignal.timeout(3 * BROWSER_TIMEOUT_MS);
  await navigator.locks.request("subscription", { signal }, change);
}

function setSubscription(current: Subscription | null): void {
  const [before, after] = [subscription.peek(), current].map((it) => JSON.stringify(it));
  if (before !== after) subscription.value = current;
  failure.value = undefined;
}

function fail(error: unknown): void {
  logError("push subscription", error);
  subscription.value = null;
  if (load(VAPID_KEY, null)) failure.value = messageOf(error);
}

/** The browser's subscription, made if it is missing, or `null` if the person wants none. */
async function subscribeIfWanted(): Promise<Subscription | null> {
  const vapid = load<Vapid | null>(VAPID_KEY, null);
  const isOn = vapid && isSupported() && Notification.permission === "granted";
  return isOn ? subscribe(vapid) : null;
}

async function subscribe(vapid: Vapid): Promise<Subscription> {
  const { pushManager } = await withBrowserTimeout(navigator.serviceWorker.ready, "service worker");
  const options = { userVisibleOnly: true, applicationServerKey: fromBase64(vapid.vapidPublic) };
  // Safari subscribes only within a tap, even if the subscription already exists.
  const made =
    (await withBrowserTimeout(pushManager.getSubscription())) ??
    (await withBrowserTimeout(pushManager.subscribe(options)));
  const { p256dh = "", auth = "" } = made.toJSON().keys ?? {};
  return { endpoint: made.endpoint, p256dh, auth, ...vapid };
}

/** With `endpoint`, a subscription that has already replaced that one is left alone. */
async function unsubscribe(endpoint?: string): Promise<void> {
  const registration = await withBrowserTimeout(
    navigator.serviceWorker.getRegistration(),
    "service worker",
  );
  const present =
    registration && (await withBrowserTimeout(registration.pushManager.getSubscription()));
  if (present && (!endpoint || present.endpoint === endpoint))
    await withBrowserTimeout(present.unsubscribe());
}

function withBrowserTimeout<T>(step: Promise<T>, part = "push service"): Promise<T> {
  return withTimeout(
    BROWSER_TIMEOUT_MS,
    step,
    () => new Error(`This browser's ${part} does not answer.`),
  );
}

async function newVapid(): Promise<Vapid> {
  const { subtle } = crypto;
  const pair = await subtle.generateKey({ name: "ECDSA", namedCurve: "P-256" }, true, ["sign"]);
  const point = new Uint8Array(await subtle.exportKey("raw", pair.publicKey));
  const { d = "" } = await subtle.exportKey("jwk", pair.privateKey);
  const base64 = btoa(String.fromCharCode(...point));
  const vapidPublic = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return { vapidPublic, vapidPrivate: d };
}
