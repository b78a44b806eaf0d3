/** Gives this browser's push subscription to each machine, and knows which of them can push. */

import { effect, signal } from "@preact/signals";
import type { Machine } from "../client/machine";
import { machines } from "../client/machines";
import type { Channel } from "../protocol/channel";
import { hasCode, isLost, messageOf } from "../protocol/errors";
import { load, machineKey, save } from "../platform/storage/local";
import type { NotifyRequest, Subscription } from "../protocol/push";
import { failure, renew, restore, subscription } from "../platform/push-subscription";

/** Why a machine, by its id, can't push. */
export const problems = signal<Record<string, string | undefined>>({});

const told = new WeakMap<Channel, Subscription>();

export function subscribeMachines(): void {
  effect(() => {
    for (const machine of machines.value ?? []) {
      const [channel, current] = [machine.connection.channel.value, subscription.value];
      if (channel && current && told.get(channel) !== current) offer(machine);
    }
  });
}

/** Asks the browser, and then each machine, whether the subscription still holds. */
export async function checkSubscription(): Promise<void> {
  const before = subscription.peek();
  await restore();
  // One that has changed is offered anyway.
  if (before && subscription.peek() === before) machines.peek()?.forEach(offer);
}

/** Whether the machine has ever confirmed the present subscription. */
export const hasConfirmed = ({ id }: Machine): boolean =>
  load(confirmedKey(id), "") === subscription.value?.p256dh;

/** Settles when the push service has taken a push. */
export async function sendTest(machine: Machine): Promise<void> {
  const test = async (): Promise<void> => {
    await subscribe(machine);
    await ask(machine, { type: "pushTest" });
  };
  const tried = subscription.peek();
  await test().catch(async (error: unknown) => {
    if (!tried || !hasCode(error, "not_found")) throw error;
    await renew(tried);
    await test();
  });
}

export function report(machine: Machine, problem?: string): void {
  problems.value = { ...problems.peek(), [machine.id]: problem };
}

function offer(machine: Machine): void {
  const offered = subscription.peek();
  if (!offered) return;
  subscribe(machine).then(
    () => report(machine),
    (error: unknown) => {
      // The push service has told this machine that the subscription is gone.
      if (hasCode(error, "not_found")) void renew(offered);
      else if (machine.online && !isLost(error)) report(machine, messageOf(error));
    },
  );
}

async function subscribe(machine: Machine): Promise<void> {
  const [channel, current] = [machine.connection.channel.peek(), subscription.peek()];
  if (!current) throw new Error(failure.peek() ?? "Notifications are off.");
  if (channel) told.set(channel, current);
  await ask(machine, { type: "pushSubscribe", ...current });
  save(confirmedKey(machine.id), current.p256dh);
}

const ask = (machine: Machine, request: NotifyRequest): Promise<unknown> =>
  machine.request<unknown, NotifyRequest>(request);

const confirmedKey = (machineId: string): string => machineKey(machineId, "confirmedPushKey");
