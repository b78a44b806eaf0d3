/**
 * Carries out one revocation on one machine. Every step can be repeated, so whatever interrupts it,
 * the next contact starts again from the top.
 *
 * The daemon's own cascade would also revoke this device if the lost one had paired it, and nobody
 * would be left to finish the work. So the devices to revoke are worked out here from the list, and
 * the daemon's cascade follows only where it can't reach this device.
 */

import type { Machine } from "../../client/machine";
import { hasCode } from "../../protocol/errors";
import type { DescribedDevice } from "../../protocol/messages";
import { type Identity, findDevice, pairedThrough, tracesToDesk } from "./matching";

/** A revocation on one machine, as it is stored. Add fields, and never rename one. */
export interface Revocation extends Identity {
  /** The same on each machine, for one action of the user. */
  key: string;
  /** The device ids to revoke. A revoked device leaves the list, so this grows and never shrinks. */
  ids: string[];
  /** The lookalikes that the user has seen, and has left paired. */
  declined: string[];
  /** The user picked the device from this machine's list, so its lookalikes here raise no doubt. */
  picked?: boolean;
  /** Also revoke the devices that it paired. */
  cascade: boolean;
  /** Set once nothing is pending, and kept until the user has seen it. */
  outcome?: Outcome;
}

/** How a revocation ended on one machine. */
export interface Outcome {
  kind: "revoked" | "notFound" | "cancelled";
  doubts?: Doubt[];
}

/**
 * Why the device, or one that it paired, may still have access to a machine.
 *
 * - `lookalike`: a device with its name or its install id stays paired.
 * - `unrecognised`: it was not found, but could be one of the others.
 * - `untraced`: a device stays whose pairer is revoked, and may have been paired by this one.
 */
export type Doubt = "lookalike" | "unrecognised" | "untraced";

/** The end of a delivery: an outcome, or devices about which the user must be asked. */
export type Delivered = { outcome: Outcome } | { lookalikes: DescribedDevice[] };

type Daemon = Pick<Machine, "request" | "pairing">;

/**
 * `onFound` gets all ids before they are revoked. Rejects with the first
 * refusal, after all else has been tried: a daemon with a full disk still cuts each device off.
 */
export async function deliver(
  revocation: Revocation,
  machine: Daemon,
  onFound: (ids: string[]) => void,
): Promise<Delivered> {
  const ownId = machine.pairing.deviceId;
  const { cascade, declined } = revocation;
  const list = async (): Promise<DescribedDevice[]> =>
    (await machine.request({ type: "listDevices" })).devices;
  let devices = await list();

  // Once the device is known here, another that looks the same can't be certain.
  const { certain } = findDevice(revocation, devices, ownId);
  const isFirstSight = revocation.ids.length === 0 && certain && !declined.includes(certain.id);
  const roots = isFirstSight ? [certain.id] : revocation.ids.filter((id) => id !== ownId);

  const ids: string[] = [];
  const failures: unknown[] = [];
  let wasUnknown = false;
  let isTraced = true;
  // A device can pair another until the moment that it is revoked, so look again after each round.
  for (;;) {
    const paired = cascade ? pairedThrough([...roots, ...ids], devices, ownId) : [];
    const due = [...roots, ...paired.map(({ id }) => id)].filter((id) => !ids.includes(id));
    if (due.length === 0) break;
    onFound(due);
    ids.push(...due);
    const staying = devices.filter(({ id }) => !ids.includes(id));
    const canCascade = cascade && tracesToDesk(ownId, staying);
    isTraced &&= canCascade;
    await Promise.all(
      due.map((id) =>
        machine.request({ type: "revoke", id, cascade: canCascade }).catch((error: unknown) => {
          if (!hasCode(error, "not_found")) return void failures.push(error);
          wasUnknown = true;
          // Release 0.1.0 does not cascade from a device that is revoked already.
          isTraced &&= devices.some((device) => device.id === id);
        }),
      ),
    );
    devices = await list();
  }
  if (failures.length > 0) throw failures[0];
  if (devices.some(({ id }) => ids.includes(id))) throw new Error("The machine still lists it.");
  if (wasUnknown) await storeList(machine, devices);

  const { lookalikes } = findDevice(revocation, devices, ownId);
  const undecided = lookalikes.filter(({ id }) => !declined.includes(id));
  if (undecided.length > 0) return { lookalikes: undecided };

  const others = devices.filter(({ id }) => id !== ownId);
  const isOrphan = ({ pairedBy }: DescribedDevice): boolean =>
    pairedBy !== undefined && !devices.some(({ id }) => id === pairedBy);
  const kind = ids.length > 0 ? "revoked" : "notFound";
  const doubts: Doubt[] = [];
  if (lookalikes.length > 0 && !revocation.picked) doubts.push("lookalike");
  else if (kind === "notFound" && others.length > 0) doubts.push("unrecognised");
  if (cascade && !isTraced && others.some(isOrphan)) doubts.push("untraced");
  return { outcome: { kind, doubts } };
}

/**
 * Release 0.1.0 answers `not_found` for a device that is revoked already, even if it could not store
 * that and would let the device in after a restart. A rename makes it store the whole list, or fail.
 */
async function storeList(machine: Daemon, devices: DescribedDevice[]): Promise<void> {
  const own = devices.find(({ id }) => id === machine.pairing.deviceId);
  if (own) await machine.request({ type: "renameDevice", id: own.id, label: own.label });
}
