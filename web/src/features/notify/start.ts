/** Starts the parts of notifications that run for as long as the page does. */

import { effect } from "@preact/signals";
import { SETTINGS_URL, go } from "../../platform/routes";
import { networkUp } from "../../platform/visibility";
import { showNotice, withdrawNotice } from "../../ui/notices";
import { followWaiting } from "./badge";
import { failure, restore } from "../../platform/push-subscription";
import { followTaps } from "./taps";
import { checkSubscription } from "./upkeep";

/** Call once, after `startModel`. */
export function startNotifications(): void {
  followTaps();
  followWaiting();
  effect(warnIfStopped);
  void restore();
  addEventListener("online", () => void restore());
  document.addEventListener("visibilitychange", () => document.hidden || void checkSubscription());
}

/** Without a network, subscribing is bound to fail, and is tried again when there is one. */
function warnIfStopped(): void {
  const key = "notifications";
  if (!failure.value || !networkUp.value) return withdrawNotice(key);
  showNotice({
    key,
    text: "Notifications have stopped. Turn them on again in Settings.",
    action: { label: "Settings", run: () => go(SETTINGS_URL) },
  });
}
