/** The ways in which a request or a connection fails. */

/** The daemon's `error`, or the code `lost` when the channel ended before the answer. */
export class WireError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const lost = (): WireError => new WireError("lost", "The connection was lost.");

export const isLost = (error: unknown): boolean =>
  error instanceof WireError && error.code === "lost";

export type Cause =
  | "relayDown"
  | "machineOffline"
  | "busy"
  | "dropped"
  | "garbled"
  | "appOutdated"
  | "daemonOutdated"
  | "refused"
  | "unknown"
  | "revoked"
  | "expired";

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
