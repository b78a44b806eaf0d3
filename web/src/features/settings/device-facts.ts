/** What the lists say about a device. */

import type { Identity } from "../../model/revocations/matching";
import { servedBy } from "../../platform/hosting";
import type { DescribedDevice } from "../../protocol/messages";

/** The day on which it was paired, in the user's own format. */
export const pairingDate = ({ pairedAt }: DescribedDevice): string =>
  new Date(pairedAt * 1000).toLocaleDateString(undefined, { dateStyle: "medium" });

/** With the time of day, to tell apart two devices of one name. */
export const pairingTime = ({ pairedAt }: DescribedDevice): string =>
  new Date(pairedAt * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Why a device may be the `wanted` one, and why that is not certain. */
export function likenessOf({ label, installId }: DescribedDevice, wanted: Identity): string {
  if (!installId || !wanted.installId) return "The same name, and no install id to compare";
  if (installId !== wanted.installId) return "The same name, but another install id";
  return label === wanted.label
    ? "The same install id, which more than one device claims"
    : "The same install id, but another name";
}

/**
 * A warning if whoever takes the relay could use this device's key. A pairing that expires came
 * through the relay inside the daemon, which is nobody else's to take.
 */
export function exposureOf({ app, expiresAt }: DescribedDevice): string | undefined {
  if (app === "static" || app === "none" || expiresAt !== undefined) return undefined;
  return app === "relay"
    ? "Exposed: paired through a relay's app"
    : "May be exposed: perhaps paired through a relay's app";
}

/** Without a static host every browser is exposed, and a mark on each row would tell nothing. */
export const marksExposure = (devices: DescribedDevice[]): boolean =>
  servedBy() === "static" || devices.some(({ app }) => app === "static");
