/** Works out which new pairings are one device, so that its owner is warned once. */

import type { DescribedDevice } from "../protocol/messages";

/** A new pairing with the machine `on`. */
export type NewDevice<On> = Pick<DescribedDevice, "id" | "label" | "installId"> & { on: On };

/**
 * Gives one group for each warning: the devices that are new on the same machines, each as the list
 * of its pairings. A device chooses its own label and install id, so no pairing may hide behind
 * another: two on one machine are always two devices.
 */
export function groupNewDevices<On>(pairings: NewDevice<On>[]): NewDevice<On>[][][] {
  const devices = gather(pairings, (device, { label, installId, on }) =>
    device.every(
      (other) =>
        other.on !== on &&
        other.label === label &&
        (!other.installId || !installId || other.installId === installId),
    ),
  );
  return gather(
    devices,
    ([first = []], device) =>
      first.length === device.length &&
      first.every(({ on }) => device.some((pairing) => pairing.on === on)),
  );
}

/** Puts each item in the first group that it fits, or else in a new one. */
function gather<T>(items: T[], fits: (group: T[], item: T) => boolean): T[][] {
  const groups: T[][] = [];
  for (const item of items) {
    const group = groups.find((each) => fits(each, item));
    if (group) group.push(item);
    else groups.push([item]);
  }
  return groups;
}
