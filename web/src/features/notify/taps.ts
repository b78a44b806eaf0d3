/**
 * Opens the session of a tapped notification.
 *
 * Browsers lose some taps, so the service worker passes each one on in several ways: in storage,
 * and in a message or the URL. Whichever arrives first is followed, and the others are ignored.
 */

import { machineModels } from "../../model/machines";
import type { NotificationTap, SessionModel } from "../../model/session";
import { until } from "../../platform/until";
import { go, sessionUrl } from "../../platform/routes";
import { takeTap } from "../../platform/stored-tap";

/** Long enough to unlock a phone. An older tap is ignored: the user has moved on since. */
const FRESH_MS = 2 * 60_000;
/** The system can show the app before the worker has heard of the tap. */
const LOOK_AFTER_MS = [0, 500, 2000];

/** The taps that were followed, each identified by its time. */
const followed = new Set<string>();
/** Only the latest tap counts, so a new one clears the tap that this session may still hold. */
let lastTapped: SessionModel | undefined;

/** From now on, follows every tap, including one that has started the app. */
export function followTaps(): void {
  const { search, pathname, hash } = location;
  if (search) history.replaceState(null, "", `${pathname}${hash}`);
  follow(search);
  navigator.serviceWorker?.addEventListener("message", ({ data }: MessageEvent<unknown>) => {
    follow((data as { tapped?: string }).tapped ?? "");
    followStored();
  });
  const look = (): void => {
    if (!document.hidden) for (const ms of LOOK_AFTER_MS) setTimeout(followStored, ms);
  };
  document.addEventListener("visibilitychange", look);
  addEventListener("focus", look);
  look();
}

function followStored(): void {
  takeTap().then(
    (query) => {
      const at = Number(new URLSearchParams(query).get("at"));
      if (query && Date.now() - at < FRESH_MS) follow(query);
    },
    // Where a page can't use caches, no worker can have stored anything.
    () => {},
  );
}

function follow(query: string): void {
  const { machine, session, offer, at } = Object.fromEntries(new URLSearchParams(query));
  if (!machine || !session || !/^\w+$/.test(machine + session)) return;
  if (at && followed.has(at)) return;
  if (at) followed.add(at);
  passToSession(machine, session, { offer: offer ? Number(offer) : undefined });
  go(sessionUrl(machine, session));
}

function passToSession(machineId: string, sessionId: string, tap: NotificationTap): void {
  const pass = (): void => {
    if (lastTapped) lastTapped.notificationTap.value = undefined;
    const model = machineModels.peek()?.find(({ machine }) => machine.id === machineId);
    lastTapped = model?.session(sessionId);
    if (lastTapped) lastTapped.notificationTap.value = tap;
  };
  // A tap that started the app comes before the stored pairings have been read.
  if (machineModels.peek()) pass();
  else void until(() => machineModels.value).then(pass);
}
