/** Whether the page is visible and the device has a network, and when either may have returned. */

import { signal } from "@preact/signals";

/** What the browser believes. False is reliable, but true does not mean that the relay is reachable. */
export const networkUp = signal(navigator.onLine);
/** False while the tab is in the background or the screen is off. */
export const pageVisible = signal(!document.hidden);

const wakeListeners: (() => void)[] = [];

/** Calls `listener` when the page is shown again, or the network changes while it is shown. */
export function onWake(listener: () => void): void {
  wakeListeners.push(listener);
}

function update(): void {
  networkUp.value = navigator.onLine;
  pageVisible.value = !document.hidden;
  if (!document.hidden) for (const listener of wakeListeners) listener();
}

addEventListener("online", update);
addEventListener("offline", update);
// `persisted` means that the page was restored from the back-forward cache.
addEventListener("pageshow", ({ persisted }) => persisted && update());
document.addEventListener("visibilitychange", update);
