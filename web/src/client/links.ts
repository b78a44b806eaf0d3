/** Reads the pairing links and relay addresses that a person gives this app. */

import { appOrigin } from "../platform/browser";
import { appUpgrade, servedBy } from "../platform/hosting";
import {
  type LinkPart,
  NewerLink,
  leadsToRelaysApp,
  parseLink,
  withoutWrapping,
} from "../protocol/link";
import { isLoopback, isRelayOrigin, relayName } from "../protocol/relay-origin";

/** A link's parts. Rejects with an error whose message tells a person what is wrong. */
export async function readLink(text: string): Promise<LinkPart[]> {
  const parts = await parseLink(text).catch((error: unknown) => {
    throw error instanceof NewerLink ? new Error(`${error.message} ${appUpgrade().advice}`) : error;
  });
  for (const { origin } of parts) refuseLoopback(origin);
  return parts;
}

/**
 * A warning if `text`, a link that `readLink` took, leads to the other kind of app than this one.
 * The two look the same on a home screen, and either mix-up leaves a device that counts as exposed.
 */
export function otherAppWarning(text: string): string | undefined {
  const { host, origin } = new URL(withoutWrapping(text));
  if (origin === appOrigin() || leadsToRelaysApp(text) === (servedBy() === "relay"))
    return undefined;
  return servedBy() === "relay"
    ? `This link is for the app at ${host}, and this app came from a relay. If you pair here, whoever controls that relay can use your terminals. Use a new link in the other app instead.`
    : "This link is for a relay's app, so the machine will list this device as one that may be exposed. To avoid that, run “transom app-url” there with this app's address, and then “transom pair”.";
}

/**
 * The origin of the relay that `text` names for a machine. That can be a host name, a URL on the
 * relay such as its join link, or a pairing link. Rejects as `readLink` does.
 */
export async function readRelayAddress(text: string, machineId: string): Promise<string> {
  if (/#\d+\./.test(withoutWrapping(text))) {
    const part = (await readLink(text)).find((each) => each.machineId === machineId);
    if (!part) throw new Error("That pairing link is for another machine.");
    return part.origin;
  }
  const address = withoutWrapping(text);
  const whole = address.includes("://") ? address : `https://${address}`;
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (!url || url.username || url.password || !isRelayOrigin(url.origin)) {
    throw new Error("That is not a relay's address. One looks like https://relay.example.com.");
  }
  refuseLoopback(url.origin);
  return url.origin;
}

/** Otherwise a link could make the app send requests to whatever listens on this device. */
function refuseLoopback(origin: string): void {
  if (!isLoopback(origin) || isLoopback(appOrigin())) return;
  throw new Error(
    `The relay ${relayName(origin)} would be on this device itself, where this app does not connect. To reach a machine from here, have it join a relay with “transom join”.`,
  );
}
