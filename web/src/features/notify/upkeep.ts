/** Keeps the push subscription right as the browser and the set of machines change. */

import { machineModels } from "../../model/machines";
import { logError } from "../../platform/log";
import { renew, restore, subscription, turnOff } from "../../platform/push-subscription";
import { closeNotificationsOf } from "./badge";

/** Asks the browser, and then each machine, whether the subscription still holds. */
export async function checkSubscription(): Promise<void> {
  const before = subscription.peek();
  await restore();
  // A subscription that has changed is sent to every machine anyway.
  if (!before || subscription.peek() !== before) return;
  for (const { push } of machineModels.peek() ?? []) push.register();
}

/**
 * Ends the notifications of a machine that was just forgotten. `revoked` says whether the machine
 * confirmed that it has revoked this device.
 */
export function stopNotificationsOf(machineId: string, revoked: boolean): void {
  const failed = (error: unknown): void => logError("forgetting notifications", error);
  const current = subscription.peek();
  closeNotificationsOf(machineId).catch(failed);
  if (machineModels.peek()?.length === 0) turnOff().catch(failed);
  // A machine that wasn't told goes on pushing for as long as the subscription exists.
  else if (current && !revoked) void renew(current);
}
