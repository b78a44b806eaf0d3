/** Keeps the icon's badge and the notifications on the lock screen in step with the sessions. */

import { computed } from "@preact/signals";
import { isFinal } from "../../client/reconnecting-channel";
import type { Machine } from "../../client/machine";
import { machines } from "../../client/machines";
import { pageVisible } from "../../platform/visibility";
import type { Push, SessionInfo } from "../../protocol/messages";

/**
 * From now on, sets the badge to the number of waiting sessions, and closes outdated notifications.
 */
export function followWaiting(): void {
  // Compared as text, so that an unchanged list does nothing. `closeAnswered` itself asks for one.
  const summary = computed(() =>
    JSON.stringify([
      pageVisible.value,
      machines.value?.map(({ id, connection, sessions }) => [
        id,
        connection.state.value,
        sessions.value?.map((session) => [session.id, isWaiting(session)]),
      ]),
    ]),
  );
  summary.subscribe(() => {
    const known = machines.peek();
    if (!known) return;
    const waiting = known.flatMap(({ sessions }) => sessions.peek() ?? []).filter(isWaiting);
    if ("setAppBadge" in navigator) navigator.setAppBadge(waiting.length).catch(() => {});
    for (const machine of known) closeAnswered(machine).catch(() => {});
  });
}

/** Closes every notification that the machine has sent. */
export async function closeNotificationsOf(machineId: string): Promise<void> {
  for (const shown of await shownFor(machineId)) shown.close();
}

/** Closes the notifications of sessions that no longer wait, wherever they were answered. */
async function closeAnswered(machine: Machine): Promise<void> {
  if (isFinal(machine.connection.state.peek())) return closeNotificationsOf(machine.id);
  if (!machine.online) return;
  const isAnswered = (shown: Notification, sessions: SessionInfo[] = []): boolean => {
    const { session } = shown.data as Push;
    return Boolean(session) && !sessions.some((it) => it.id === session && isWaiting(it));
  };
  const doubtful = (await shownFor(machine.id)).filter((shown) =>
    isAnswered(shown, machine.sessions.peek()),
  );
  if (doubtful.length === 0) return;
  // Our list may be older than the push, so ask for a fresh one before closing anything.
  const { sessions } = await machine.request({ type: "list" });
  for (const shown of doubtful) if (isAnswered(shown, sessions)) shown.close();
}

async function shownFor(machineId: string): Promise<Notification[]> {
  const registration = await navigator.serviceWorker?.getRegistration();
  // Safari has notifications only in an installed app.
  const shown = (await registration?.getNotifications?.()) ?? [];
  return shown.filter(({ data }) => (data as Push | null)?.machine === machineId);
}

const isWaiting = ({ activity }: SessionInfo): boolean => activity === "waiting";
