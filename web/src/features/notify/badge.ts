/** Keeps the icon's badge and the notifications on the lock screen in step with the sessions. */

import { computed } from "@preact/signals";
import { isFinal } from "../../client/reconnecting-channel";
import type { Machine } from "../../client/machine";
import { machines } from "../../client/machines";
import { pageVisible } from "../../platform/visibility";
import type { Push, SessionInfo } from "../../protocol/messages";

export function followWaiting(): void {
  // As text, so that a list which changes nothing here, such as the one asked for below, is no news.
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

export async function closeNotificationsOf(machineId: string): Promise<void> {
  for (const shown of await shownFor(machineId)) shown.close();
}

/** A wait that was answered, here or at the desk, shouldn't linger on the lock screen. */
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
  // The list at hand can be older than the push. One that is asked for now is not.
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
