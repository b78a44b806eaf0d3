/** The optional features that each end of a channel names when it opens. */

import type { CLIENT_CAPS, DAEMON_CAPS } from "./generated/constants";
import type { Welcome } from "./messages";

/** What a client can ask for in `hello`. */
export type ClientCapability = keyof typeof CLIENT_CAPS;
/** What a daemon can name in `welcome`. */
export type DaemonCapability = keyof typeof DAEMON_CAPS;

/** Whether the daemon that sent `welcome` has the feature. Undefined while there is no `welcome`. */
export function supports(
  welcome: Welcome | undefined,
  capability: DaemonCapability,
): boolean | undefined {
  return welcome?.caps.includes(capability);
}
