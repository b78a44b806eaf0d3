/**
 * Notices the devices that pair with a machine, so that a pairing its owner did not make is seen.
 *
 * Each device list is compared with the one before. Both that list and the warning are stored, so
 * this also covers a pairing made while the app was closed. They are held in memory as well, in
 * case storage is full.
 */

import { effect, signal, untracked } from "@preact/signals";
import { isFinal } from "../client/reconnecting-channel";
import type { Machine } from "../client/machine";
import { followOtherTabs, load, machineKey, save } from "../platform/storage/local";
import type { DescribedDevice } from "../protocol/messages";

/** The devices of one machine that the user has yet to hear of. */
export class NewDevices {
  /** A device stays here even once it is revoked, so that it can't hide by revoking itself. */
  readonly unacknowledged = signal<Pick<DescribedDevice, "id" | "label" | "installId">[]>([]);
  /** The ids in the last list. Undefined before the first list, none of whose devices is new. */
  #knownIds?: string[];
  /** The list that this tab compared last. Another tab may have stored a newer one since. */
  #compared?: DescribedDevice[];
  readonly #knownKey: string;
  readonly #newKey: string;
  readonly #cleanups: (() => void)[];

  constructor(private readonly machine: Machine) {
    this.#knownKey = machineKey(machine.id, "knownDevices");
    this.#newKey = machineKey(machine.id, "newDevices");
    const readKnown = (): void => void (this.#knownIds = load(this.#knownKey, this.#knownIds));
    const readNew = (): void => void (this.unacknowledged.value = load(this.#newKey, []));
    readKnown();
    readNew();
    this.#cleanups = [
      followOtherTabs(this.#knownKey, readKnown),
      followOtherTabs(this.#newKey, readNew),
      effect(() => {
        const devices = isFinal(machine.connection.state.value) ? undefined : machine.devices.value;
        if (devices && devices !== this.#compared) untracked(() => this.#compare(devices));
      }),
    ];
  }

  /** The user has seen the warning of this device, so it ends in every tab. */
  acknowledge(deviceId: string): void {
    const rest = this.unacknowledged.value.filter(({ id }) => id !== deviceId);
    this.unacknowledged.value = rest;
    const stored = save(this.#newKey, rest.length > 0 ? rest : undefined);
    if (stored || rest.length === 0) save(this.#knownKey, this.#knownIds);
  }

  /** Stops following the machine and the other tabs. */
  dispose(): void {
    for (const cleanup of this.#cleanups) cleanup();
  }

  #compare(devices: DescribedDevice[]): void {
    const { deviceId, earlierIds = [] } = this.machine.pairing;
    const listedIds = devices.map(({ id }) => id);
    const warnedOf = this.unacknowledged.value;
    const notNew = [
      ...(this.#knownIds ?? listedIds),
      deviceId,
      ...earlierIds,
      ...warnedOf.map(({ id }) => id),
    ];
    const added = devices.filter(({ id }) => !notNew.includes(id));
    const all = [
      ...warnedOf,
      ...added.map(({ id, label, installId }) => ({ id, label, installId })),
    ];
    this.#compared = devices;
    this.#knownIds = listedIds;
    if (added.length > 0) this.unacknowledged.value = all;
    // If the warning can't be stored, the device must count as new again after a reload.
    if (all.length === 0 || save(this.#newKey, all)) save(this.#knownKey, listedIds);
  }
}
