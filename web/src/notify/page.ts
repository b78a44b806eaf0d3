/** What runs for as long as the page does: subscribing machines, the badge, and taps. */

import { effect, signal } from "@preact/signals";
import { go, sessionUrl } from "../app/routes";
import { isFinal } from "../connection/line";
import type { Machine } from "../connection/machine";
import { machines } from "../connection/machines";
import type { Channel } from "../protocol/channel";
import { isLost, messageOf } from "../protocol/errors";
import type { NotifyRequest, Push, Subscription } from "./messages";
import { restore, subscription } from "./subscription";

/** What a tapped notification was about, until its session's page has shown that. */
export const tapped = signal<{ session: string; offer?: number } | undefined>(undefined);
/** Why a machine, by its id, can't push. */
export const problems = signal<Record<string, string | undefined>>({});

const told = new WeakMap<Channel, Subscription>();

export function startNotifications(): void {
  followTap(location.search);
  navigator.serviceWorker?.addEventListener("message", ({ data }: MessageEvent<unknown>) => {
    followTap((data as { tapped?: string }).tapped ?? "");
  });
  restore().catch(() => (subscription.value = null));
  effect(() => machines.value?.forEach(offerSubscription));
  effect(showWaiting);
}

/** Settles when the machine has taken the present subscription. */
export async function subscribeMachine(machine: Machine): Promise<void> {
  const [channel, current] = [machine.line.channel.peek(), subscription.peek()];
  if (!channel || !current) throw new Error("Not connected.");
  told.set(channel, current);
  await channel.request({ type: "pushSubscribe", ...current } satisfies NotifyRequest);
}

export function report(machine: Machine, problem?: string): void {
  problems.value = { ...problems.peek(), [machine.id]: problem };
}

function offerSubscription(machine: Machine): void {
  const [channel, current] = [machine.line.channel.value, subscription.value];
  if (!channel || !current || told.get(channel) === current) return;
  subscribeMachine(machine).then(
    () => report(machine),
    (error: unknown) => isLost(error) || report(machine, messageOf(error)),
  );
}

function followTap(query: string): void {
  const { machine, session, offer } = Object.fromEntries(new URLSearchParams(query));
  if (location.search) history.replaceState(null, "", `${location.pathname}${location.hash}`);
  if (!machine || !session || !/^\w+$/.test(machine + session)) return;
  tapped.value = { session, offer: offer ? Number(offer) : undefined };
  go(sessionUrl(machine, session));
}

function showWaiting(): void {
  const known = machines.value;
  if (!known) return;
  const waitingOn = ({ id, sessions }: Machine): string[] =>
    (sessions.value ?? []).filter((it) => it.activity === "waiting").map((it) => `${id}/${it.id}`);
  const waiting = known.filter(({ line }) => !isFinal(line.state.value)).flatMap(waitingOn);
  if ("setAppBadge" in navigator) navigator.setAppBadge(waiting.length).catch(() => {});
  const heard = known
    .filter((machine) => machine.line.state.peek() === "online")
    .map(({ id }) => id);
  withdrawNotifications(heard, waiting).catch(() => {});
}

/** A wait that was answered, here or at the desk, shouldn't linger on the lock screen. */
async function withdrawNotifications(heard: string[], waiting: string[]): Promise<void> {
  const { serviceWorker } = navigator;
  for (const shown of await (await serviceWorker.ready).getNotifications()) {
    const { machine = "", session } = (shown.data as Push | null) ?? {};
    if (session && heard.includes(machine) && !waiting.includes(shown.tag)) shown.close();
  }
}
