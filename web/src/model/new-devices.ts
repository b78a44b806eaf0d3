/** A pairing that its owner did not make must not go unseen, also if the app was closed then. */

import { type Signal, signal } from "@preact/signals";
import { SETTINGS_URL, go, route } from "../platform/routes";
import { isFinal } from "../client/reconnecting-channel";
import type { Machine } from "../client/machine";
import { machines } from "../client/machines";
import { notices, showNotice, withdrawNotice } from "../ui/notices";
import type { Device } from "../protocol/messages";
import { followOtherTabs, load, machineKey, save } from "../platform/storage/local";

const NOTICE = "newcomers ";

type Newcomer = Pick<Device, "id" | "label">;

/** What is known of one machine's devices. It is kept in memory too, in case storage is full. */
interface Roll {
  /** Undefined before the first list, whose devices were there before this one. */
  known?: string[];
  /** The list that was compared last. Another tab may have seen a newer one since. */
  taken?: Device[];
  /** They stay here even if they are revoked, so that a device can't hide by revoking itself. */
  unacknowledged: Signal<Newcomer[]>;
}

const rolls = new WeakMap<Machine, Roll>();

/** To be run as an effect. */
export function announceNewcomers(): void {
  const paired = (machines.value ?? []).filter(
    ({ connection }) => !isFinal(connection.state.value),
  );
  const announced = paired.flatMap((machine) => {
    const roll = rollOf(machine);
    const devices = machine.devices.value;
    if (devices && devices !== roll.taken) takeList(machine, roll, (roll.taken = devices));
    return roll.unacknowledged.value.length > 0 ? announce(machine, roll) : [];
  });
  for (const { key } of notices.peek()) {
    if (key.startsWith(NOTICE) && !announced.includes(key)) withdrawNotice(key);
  }
}

function rollOf(machine: Machine): Roll {
  const existing = rolls.get(machine);
  if (existing) return existing;
  const [knownKey, newKey] = keysOf(machine);
  const roll: Roll = { unacknowledged: signal([]) };
  const readKnown = (): void => void (roll.known = load(knownKey, roll.known));
  const readNew = (): void => void (roll.unacknowledged.value = load(newKey, []));
  readKnown();
  readNew();
  followOtherTabs(knownKey, readKnown);
  followOtherTabs(newKey, readNew);
  rolls.set(machine, roll);
  return roll;
}

function takeList(machine: Machine, roll: Roll, devices: Device[]): void {
  const { deviceId, earlierIds = [] } = machine.pairing;
  const [knownKey, newKey] = keysOf(machine);
  const present = devices.map(({ id }) => id);
  const known = roll.known ?? present;
  const noted = [deviceId, ...earlierIds, ...roll.unacknowledged.peek().map(({ id }) => id)];
  const newcomers = devices.filter(({ id }) => !known.includes(id) && !noted.includes(id));
  roll.known = present;
  const all = [...roll.unacknowledged.peek(), ...newcomers.map(({ id, label }) => ({ id, label }))];
  if (newcomers.length > 0) roll.unacknowledged.value = all;
  // If the warning can't be stored, the device must still be unknown after a reload.
  if (all.length === 0 || save(newKey, all)) save(knownKey, roll.known);
}

/** Returns the notice's key. */
function announce(machine: Machine, roll: Roll): string {
  const [knownKey, newKey] = keysOf(machine);
  const newcomers = roll.unacknowledged.value;
  const present = machine.devices.value?.map(({ id }) => id);
  const stillThere = newcomers.every(({ id }) => present?.includes(id) ?? true);
  const [one, many] = stillThere ? ["is now", "are now"] : ["was", "were"];
  const labels = newcomers.map(({ label }) => `“${label}”`).join(", ");
  const review = { label: "Review", run: () => go(SETTINGS_URL) };
  const key = NOTICE + machine.id;
  showNotice({
    key,
    text: `${labels} ${newcomers.length > 1 ? many : one} paired with ${machine.name}.`,
    action: route.value.page === "settings" ? undefined : review,
    onAcknowledged() {
      roll.unacknowledged.value = [];
      save(newKey, undefined);
      save(knownKey, roll.known);
    },
  });
  return key;
}

function keysOf({ id }: Machine): [known: string, unacknowledged: string] {
  return [machineKey(id, "knownDevices"), machineKey(id, "newDevices")];
}
