/** Warns, above every page, of devices that have newly paired with a machine. */

import { isFinal } from "../../client/reconnecting-channel";
import type { MachineModel } from "../../model/machine";
import { machineModels } from "../../model/machines";
import { SETTINGS_URL, go, route } from "../../platform/routes";
import { type Notice, notices, showNotice, withdrawNotice } from "../../ui/notices";

const KEY_PREFIX = "new devices ";

/** Shows one notice for each machine that has new devices. Run it as an effect. */
export function showNewDeviceNotices(): void {
  const wanted = (machineModels.value ?? [])
    .filter(({ machine }) => !isFinal(machine.connection.state.value))
    .filter(({ newDevices }) => newDevices.unacknowledged.value.length > 0)
    .map(noticeFor);
  for (const notice of wanted) showNotice(notice);
  for (const { key } of notices.peek()) {
    const isOutdated = key.startsWith(KEY_PREFIX) && !wanted.some((notice) => notice.key === key);
    if (isOutdated) withdrawNotice(key);
  }
}

function noticeFor({ machine, newDevices }: MachineModel): Notice {
  const added = newDevices.unacknowledged.value;
  const listedIds = machine.devices.value?.map(({ id }) => id);
  const stillPaired = added.every(({ id }) => listedIds?.includes(id) ?? true);
  const [one, many] = stillPaired ? ["is now", "are now"] : ["was", "were"];
  const labels = added.map(({ label }) => `“${label}”`).join(", ");
  const review = { label: "Review", run: () => go(SETTINGS_URL) };
  return {
    key: KEY_PREFIX + machine.id,
    text: `${labels} ${added.length > 1 ? many : one} paired with ${machine.name}.`,
    action: route.value.page === "settings" ? undefined : review,
    onAcknowledged: () => newDevices.acknowledge(),
  };
}
