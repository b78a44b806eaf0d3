/** What this browser tells each machine about itself. */

import { toHex } from "../protocol/bytes";
import type { DeviceDescription } from "../protocol/messages";
import { servedBy } from "./hosting";
import { load, save } from "./storage/local";

const KEY = "installId";

/** Where this app came from, and the id by which this device is found on all its machines. */
export function describeThisDevice(): DeviceDescription {
  return { app: servedBy(), appOrigin: location.origin, installId: installId() };
}

/** The header fields with which this browser describes itself to a web server. */
export const browserHeaders = (): [string, string][] => [
  ["user-agent", navigator.userAgent],
  ["accept-language", navigator.languages.join(",")],
];

/** Undefined if it can't be stored: a daemon keeps the first id for good, so none beats a stray one. */
function installId(): string | undefined {
  const stored = load<unknown>(KEY, undefined);
  if (typeof stored === "string" && /^[0-9a-f]{32}$/.test(stored)) return stored;
  const fresh = toHex(crypto.getRandomValues(new Uint8Array(16)));
  return save(KEY, fresh) ? fresh : undefined;
}
