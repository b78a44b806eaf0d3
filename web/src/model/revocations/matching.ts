/**
 * Finds one physical device, and the devices that it paired, in a machine's list.
 *
 * A device has another key on each machine, so only its install id and its label join its pairings.
 * It states both itself, and can read and copy those of any other device. So a match counts as
 * certain only if nothing speaks against it, and the user is asked about every other.
 */

import type { DescribedDevice } from "../../protocol/messages";

/** What is known of a device from its pairing with another machine. */
export interface Identity extends Pick<DescribedDevice, "label" | "installId"> {
  /** Some machine lists two devices with this install id, so one of them may have copied it. */
  disputed?: boolean;
}

/** `lookalikes` have the device's install id or its label. `certain` is one of them. */
export interface Matches {
  lookalikes: DescribedDevice[];
  certain?: DescribedDevice;
}

/** The identity of `device`, given the lists of all machines. */
export function identityOf({ label, installId }: Identity, lists: DescribedDevice[][]): Identity {
  const disputed = lists.some((devices) => holdersOf(installId, devices).length > 1);
  return { label, installId, disputed };
}

/** Never gives `ownId`, the id of this device. */
export function findDevice(wanted: Identity, devices: DescribedDevice[], ownId: string): Matches {
  const holders = holdersOf(wanted.installId, devices);
  const lookalikes = devices.filter(
    (device) => device.id !== ownId && (holders.includes(device) || device.label === wanted.label),
  );
  const [sole] = holders.length === 1 && !wanted.disputed ? holders : [];
  return { lookalikes, certain: lookalikes.find((it) => it === sole && it.label === wanted.label) };
}

/** The listed devices that `ids` paired, and those that they paired. The walk stops at `spared`. */
export function pairedThrough(
  ids: string[],
  devices: DescribedDevice[],
  spared?: string,
): DescribedDevice[] {
  const family = new Set(ids);
  // A set's iterator also visits what is added on the way.
  for (const parent of family) {
    for (const { id, pairedBy } of devices)
      if (pairedBy === parent && id !== spared) family.add(id);
  }
  return devices.filter(({ id }) => family.has(id) && !ids.includes(id));
}

/**
 * Whether only listed devices stand between this one and a link made at the desk. If so, no cascade
 * from a revoked device reaches it. A list doesn't say who paired a device that was revoked.
 */
export function tracesToDesk(id: string, devices: DescribedDevice[]): boolean {
  const roots = devices.filter(({ pairedBy }) => !pairedBy).map((device) => device.id);
  return roots.includes(id) || pairedThrough(roots, devices).some((device) => device.id === id);
}

function holdersOf(installId: string | undefined, devices: DescribedDevice[]): DescribedDevice[] {
  return installId ? devices.filter((device) => device.installId === installId) : [];
}
