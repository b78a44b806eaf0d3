/** A pairing that its owner did not make must not go unseen, also if the app was closed then. */

import { SETTINGS_URL, go, route } from "../app/routes";
import { machines, pageVisible } from "../connection/machines";
import { toast } from "../design/toast";
import { load, machineKey, save } from "../storage/local";

/** To be run as an effect. */
export function announceNewcomers(): void {
  if (!pageVisible.value) return;
  for (const { id, name, pairing, devices } of machines.value ?? []) {
    if (!devices.value) continue;
    const [key, present] = [machineKey(id, "knownDevices"), devices.value.map((it) => it.id)];
    const known = [...load(key, present), pairing.deviceId];
    save(key, present);
    const labels = devices.value
      .filter((it) => !known.includes(it.id))
      .map((it) => `“${it.label}”`);
    if (labels.length === 0) continue;
    const review = { label: "Review", run: () => go(SETTINGS_URL) };
    toast(
      `${labels.join(", ")} ${labels.length > 1 ? "are" : "is"} now paired with ${name}.`,
      route.peek().page === "settings" ? undefined : review,
    );
  }
}
