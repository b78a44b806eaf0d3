/**
 * This browser's one push subscription. It is bound to one VAPID key, so the browser makes that
 * key and shares it with each of its machines.
 */

import { signal } from "@preact/signals";
import { fromBase64 } from "../protocol/bytes";
import { load, save } from "../storage/local";
import type { Subscription } from "./messages";

type Vapid = Pick<Subscription, "vapidPublic" | "vapidPrivate">;

/** Stored for as long as the person wants notifications. */
const VAPID_KEY = "vapid";

/** `null` when notifications are off, and undefined until that is known. */
export const subscription = signal<Subscription | null | undefined>(undefined);

export const isSupported = (): boolean =>
  "serviceWorker" in navigator && "PushManager" in window && "Notification" in window;

/** Browsers replace subscriptions at will, so every start of the app looks again. */
export async function restore(): Promise<void> {
  const vapid = load<Vapid | null>(VAPID_KEY, null);
  const isOn = vapid && isSupported() && Notification.permission === "granted";
  subscription.value = isOn ? await subscribe(vapid) : null;
}

/** Must be called from a tap. Also replaces a subscription that has ended. */
export async function turnOn(): Promise<void> {
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("The browser blocks this site's notifications. Allow them in its settings.");
  }
  await unsubscribe();
  const vapid = await newVapid();
  const fresh = await subscribe(vapid);
  save(VAPID_KEY, vapid);
  subscription.value = fresh;
}

/** This also silences machines that are out of reach: their subscription no longer exists. */
export async function turnOff(): Promise<void> {
  await unsubscribe();
  save(VAPID_KEY, undefined);
  subscription.value = null;
}

async function subscribe(vapid: Vapid): Promise<Subscription> {
  const { pushManager } = await navigator.serviceWorker.ready;
  const options = { userVisibleOnly: true, applicationServerKey: fromBase64(vapid.vapidPublic) };
  // Safari subscribes only within a tap, even if the subscription already exists.
  const made = (await pushManager.getSubscription()) ?? (await pushManager.subscribe(options));
  const { p256dh = "", auth = "" } = made.toJSON().keys ?? {};
  return { endpoint: made.endpoint, p256dh, auth, ...vapid };
}

async function unsubscribe(): Promise<void> {
  const { pushManager } = await navigator.serviceWorker.ready;
  await (await pushManager.getSubscription())?.unsubscribe();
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
