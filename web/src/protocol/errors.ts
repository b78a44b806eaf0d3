/** The ways in which a request or a connection fails. */

import { LOOPBACK_PAIRING_LIFETIME_MS } from "./generated/limits";
import type { ErrorCode } from "./messages";

/**
 * Why a request failed: a code from the daemon, or one of the app's own.
 *
 * - `lost`: the channel ended before the answer came.
 * - `timeout`: the channel is open, but no answer came in time.
 * - `bad_answer`: the answer's type is not the one that this request has.
 * - A `FinalCause`: there will be no other channel to this machine.
 */
export type WireErrorCode = ErrorCode | "lost" | "timeout" | "bad_answer" | FinalCause;

/** A request has failed. The message is a sentence that can be shown to a person. */
export class WireError extends Error {
  constructor(
    readonly code: WireErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** The error for a request or a stream whose channel has ended. */
export const lost = (): WireError => new WireError("lost", "The connection was lost.");

/** Whether `error` is a `WireError` with one of these codes. */
export const hasCode = (error: unknown, ...codes: WireErrorCode[]): boolean =>
  error instanceof WireError && codes.includes(error.code);

/** Whether a request failed only because its channel ended, so that it may work on the next. */
export const isLost = (error: unknown): boolean => hasCode(error, "lost");

/** The daemon no longer accepts this device's key, so dialling again is no use. */
export type FinalCause = "unknown" | "revoked" | "expired";

/** What a person is told about each `FinalCause`. */
export const FINAL_MESSAGES: Record<FinalCause, string> = {
  revoked: "This device was revoked. Pair it again to use the machine.",
  unknown: "The machine does not know this device. Pair it again.",
  expired: `A pairing made without a relay lasts ${LOOPBACK_PAIRING_LIFETIME_MS / 3_600_000} hours. Pair again.`,
};

/** Why a channel ended, or why a channel or a pairing could not be made. */
export type Cause =
  /** The relay can't be reached, or is stopping. */
  | "relayDown"
  /** The relay has no uplink from the machine, or the machine doesn't answer. */
  | "machineOffline"
  /** The relay has too many connections. */
  | "busy"
  /** The transport closed, and the relay gave no other reason. */
  | "dropped"
  /** What arrived could not be decrypted or decoded. */
  | "garbled"
  /** The daemon no longer speaks this app's version. */
  | "appOutdated"
  /** The daemon doesn't speak this app's version yet. */
  | "daemonOutdated"
  /** The daemon rejected the handshake, as it does for a pairing link that was used. */
  | "refused"
  | FinalCause;

/** The error that carries a `Cause`. Its message is for developers. */
export class Disconnected extends Error {
  constructor(
    override readonly cause: Cause,
    detail: string = cause,
  ) {
    super(detail);
  }
}

/** Any other error on a channel comes from decrypting or decoding, so it counts as `garbled`. */
export const causeOf = (error: unknown): Cause =>
  error instanceof Disconnected ? error.cause : "garbled";

/** The text of whatever was thrown. */
export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);
