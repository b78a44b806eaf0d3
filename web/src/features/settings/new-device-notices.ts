/** Warns, above every page, of devices that have newly paired with the machines. */

import { isFinal } from "../../client/reconnecting-channel";
import { listOf } from "../../model/list-of";
import type { MachineModel } from "../../model/machine";
import { machineModels } from "../../model/machines";
import { type NewDevice, groupNewDevices } from "../../model/new-device-groups";
import { SETTINGS_URL, go, route } from "../../platform/routes";
import { type Notice, showOnlyNotices } from "../../ui/notices";

const KEY_PREFIX = "new devices ";

/** A device that has paired with several machines gets one notice. Run it as an effect. */
export function showNewDeviceNotices(): void {
  const added = (machineModels.value ?? [])
    .filter(({ machine }) => !isFinal(machine.connection.state.value))
    .flatMap((model) => model.newDevices.unacknowledged.value.map((it) => ({ ...it, on: model })));
  showOnlyNotices(KEY_PREFIX, groupNewDevices(added).map(noticeFor));
}

/** `devices` are all new on the same machines. Each is the list of its pairings. */
function noticeFor(devices: NewDevice<MachineModel>[][]): Notice {
  const pairings = devices.flat();
  const machines = [...new Set(pairings.map(({ on }) => on.machine))];
  const stillPaired = pairings.every(
    ({ id, on }) => on.machine.devices.value?.some((listed) => listed.id === id) ?? true,
  );
  const [one, many] = stillPaired ? ["is now", "are now"] : ["was", "were"];
  const labels = devices.map(([first]) => `“${first?.label}”`).join(", ");
  const names = listOf(machines.map(({ name }) => name));
  const review = { label: "Review", run: () => go(SETTINGS_URL) };
  return {
    key: KEY_PREFIX + machines.map(({ id }) => id).join(),
    text: `${labels} ${devices.length > 1 ? many : one} paired with ${names}.`,
    action: route.value.page === "settings" ? undefined : review,
    onAcknowledged: () => pairings.forEach(({ id, on }) => on.newDevices.acknowledge(id)),
  };
}
