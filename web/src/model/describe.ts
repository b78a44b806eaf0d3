/** Sessions in a person's words, and their order. Needs no DOM. */

import type { Exit, SessionInfo } from "../protocol/messages";

const SIGNALS: Record<number, string> = {
  1: "SIGHUP",
  2: "SIGINT",
  3: "SIGQUIT",
  6: "SIGABRT",
  9: "SIGKILL",
  11: "SIGSEGV",
  13: "SIGPIPE",
  15: "SIGTERM",
};

export function nameOf({ name, title, foreground, cmd }: SessionInfo): string {
  return name || title || foreground || cmd.join(" ") || "Session";
}

export function shortPath(path: string, home: string | undefined): string {
  const inside = home && home !== "/" && (path === home || path.startsWith(`${home}/`));
  return inside ? `~${path.slice(home.length)}` : path;
}

export function describeExit({ code, signal, reason }: Exit): string {
  if (reason === "closed") return "Closed";
  if (reason === "runtime_limit") return "Stopped at its time limit";
  if (reason === "shutdown") return "Ended by a shutdown";
  if (reason === "lost") return "Lost: its process vanished";
  if (signal) return `Killed by ${SIGNALS[signal] ?? `signal ${signal}`}`;
  return code === 0 ? "Finished" : `Failed with status ${code}`;
}

export function ago(seconds: number, nowMs: number): string {
  const minutes = Math.floor((nowMs / 1000 - seconds) / 60);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} d`;
}

/** Waiting ones come first. Mere output moves nothing: rows must not shift under a finger. */
export function inOrder(sessions: readonly SessionInfo[]): SessionInfo[] {
  const rank = ({ pinned, state }: SessionInfo): number =>
    pinned ? 0 : state === "running" ? 1 : 2;
  const waits = ({ activity }: SessionInfo): number => Number(activity === "waiting");
  return sessions.toReversed().sort((a, b) => waits(b) - waits(a) || rank(a) - rank(b));
}

/** Every word of the query must appear somewhere, in any letter case. */
export function matches(query: string, session: SessionInfo, more: readonly string[]): boolean {
  const { name, title, foreground, cwd, cmd } = session;
  const text = [name, title, foreground, cwd, ...cmd, ...more].join("\n").toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** The last lines that say something: an agent's screen ends in rules and an empty input box. */
export function previewLines(lines: readonly string[], count: number): string[] {
  return lines
    .filter((line) => /[\p{L}\p{N}]/u.test(line))
    .slice(-count)
    .map((line) => line.replace(/ {4,}/g, "   "));
}
