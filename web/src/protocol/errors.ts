/** The ways in which a request or a connection fails. */

/**
 * The daemon's `error`, or one of the app's own codes: `lost` when the channel ended before the
 * answer, `timeout`, or the `FinalCause` for which there will be no other channel.
 */
export class WireError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const lost = (): WireError => new WireError("lost", "The connection was lost.");

export const isLost = (error: unknown): boolean => hasCode(error, "lost");

/** The daemon has turned this device down, so dialling again is no use. */
export type FinalCause = "unknown" | "revoked" | "expired";

export const FINAL_MESSAGES: Record<FinalCause, string> = {
  revoked: "This device was revoked. Pair it again to use the machine.",
  unknown: "The machine does not know this device. Pair it again.",
  expired: "A pairing made without a relay lasts 12 hours. Pair again.",
};

export const hasCode = (error: unknown, code: string): boolean =>
  error instanceof WireError && error.code === code;

export type Cause =
  | "relayDown"
  | "machineOffline"
  | "busy"
  | "dropped"
  | "garbled"
  | "appOutdated"
  | "daemonOutdated"
  | "refused"
  | FinalCause;

/** Why a channel or a pairing could not be had, or ended. */
export class Disconnected extends Error {
  constructor(
    override readonly cause: Cause,
    detail: string = cause,
  ) {
    super(detail);
  }
}

export const causeOf = (error: unknown): Cause =>
  error instanceof Disconnected ? error.cause : "garbled";

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);
