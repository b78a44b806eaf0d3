/**
 * The recent errors that the Diagnostics page shows.
 *
 * People paste that page into bug reports, so an entry is made of fixed words only. An error's
 * message is never kept: it can quote a path, a command or whatever failed to parse.
 */

import type { ChannelLog } from "../protocol/channel";

/** One kind of error, and how often it has happened. */
export interface LogEntry {
  what: string;
  machineId?: string;
  /** When it last happened. */
  at: number;
  count: number;
}

const MAX_ENTRIES = 30;
const STACK_FRAMES = 3;

let entries: LogEntry[] = [];

/** The entries, newest first. */
export const recentErrors = (): readonly LogEntry[] => entries;

/** Records why a connection to a machine failed. `cause` must be a fixed text. */
export function logConnectionFailure(machineId: string, cause: string): void {
  add(`connection: ${cause}`, machineId);
}

/** Records the code with which a request failed. The type is undefined if there was no request. */
export function logRefusal(requestType: string | undefined, code: string): void {
  add(`request ${word(requestType ?? "unnumbered")}: ${word(code)}`);
}

/** Records an exception. `where` must be a fixed text. The console gets the whole error. */
export function logError(where: string, error: unknown): void {
  console.error(where, error);
  add(`${where}: ${describe(error)}`);
}

/** Makes a channel write to this log. */
export const channelLog: ChannelLog = {
  listenerThrew: (error) => logError("listener", error),
  requestFailed: logRefusal,
};

/** From now on, also records the exceptions and rejections that nothing handles. */
export function logUncaughtErrors(): void {
  addEventListener("error", ({ error }) => add(`uncaught: ${describe(error)}`));
  addEventListener("unhandledrejection", ({ reason }) => add(`unhandled: ${describe(reason)}`));
}

/** A repeat is counted, so that one lasting fault doesn't push out all the others. */
function add(what: string, machineId?: string): void {
  const same = entries.find((entry) => entry.what === what && entry.machineId === machineId);
  const entry = { what, machineId, at: Date.now(), count: (same?.count ?? 0) + 1 };
  entries = [entry, ...entries.filter((other) => other !== same)].slice(0, MAX_ENTRIES);
}

/** The error's class, and where in the app's own scripts it was thrown. */
function describe(error: unknown): string {
  if (!(error instanceof Error)) return "not an Error";
  // Chromium's stack starts with the message.
  const stack = (error.stack ?? "").replace(error.message, "");
  const frames = stack.match(/(?<=\/assets\/)[\w.-]+\.js:\d+:\d+/g)?.slice(0, STACK_FRAMES);
  return frames ? `${word(error.name)} at ${frames.join(", ")}` : word(error.name);
}

/** Lets through only a plain identifier, since a peer or a library chose this text. */
const word = (text: string): string => (/^[A-Za-z_]{1,32}$/.test(text) ? text : "other");
