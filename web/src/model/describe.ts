/** Names, describes, sorts and searches sessions for the list. */

import { DEFAULT_NOTICE, EXIT_NOTICES } from "../protocol/generated/constants";
import type { AgentInfo, Exit, SessionInfo } from "../protocol/messages";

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

/** The name that the user gave the session, or else the best stand-in. */
export function nameOf(info: SessionInfo, agent?: AgentInfo): string {
  const { name, foreground, cmd } = info;
  return name || titleOf(info, agent) || agent?.name || foreground || commandOf(cmd) || "Session";
}

/** The command as the user gave it, without the login shell that the daemon puts around it. */
function commandOf(cmd: readonly string[]): string {
  const [shell = "", ...options] = cmd;
  if (options.length === 1 && options[0] === "-l") return shell.slice(shell.lastIndexOf("/") + 1);
  const line = options.length === 4 && options.slice(0, 3).join(" ") === "-l -i -c" && options[3];
  return line || cmd.join(" ");
}

/** The title that the program set. An agent's has spinners and prefixes, so its topic stands in. */
export function titleOf({ title }: SessionInfo, agent: AgentInfo | undefined): string {
  return agent ? (agent.topic ?? "") : title;
}

/** Writes the home directory at the start of `path` as `~`. */
export function shortPath(path: string, home: string | undefined): string {
  const inside = home && home !== "/" && (path === home || path.startsWith(`${home}/`));
  return inside ? `~${path.slice(home.length)}` : path;
}

/** How a session ended, in a few words. */
export function describeExit(exit: Exit): string {
  const { signal, reason } = exit;
  if (reason === "closed") return "Closed";
  if (reason === "shutdown") return "Ended by a shutdown";
  if (reason === "lost") return "Lost: its process vanished";
  if (signal && reason !== "runtime_limit")
    return `Killed by ${SIGNALS[signal] ?? `signal ${signal}`}`;
  return exitNotice(exit);
}

/** Why the session waits, unless its notice says no more than that it waits or how it ended. */
export function whyWaiting({ notice, exit }: SessionInfo): string | undefined {
  return notice === DEFAULT_NOTICE || (exit && notice === exitNotice(exit)) ? undefined : notice;
}

/** The notice that a session gets for ending in this way. */
function exitNotice({ code, reason }: Exit): string {
  if (reason === "runtime_limit") return EXIT_NOTICES.timeLimit;
  return code === 0 ? EXIT_NOTICES.finished : `${EXIT_NOTICES.failed} ${code}`;
}

/** The time since `seconds` after 1970, such as "now", "5 min" or "3 d". */
export function ago(seconds: number, nowMs: number): string {
  const minutes = Math.floor((nowMs / 1000 - seconds) / 60);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} d`;
}

/**
 * Sorts sessions: those whose agent needs a decision or has finished, others that wait for the
 * user, then pinned, running and ended ones, each newest first. Recent output doesn't count, so
 * that rows don't shift under a finger.
 */
export function inOrder(
  sessions: readonly SessionInfo[],
  agents: readonly AgentInfo[] = [],
): SessionInfo[] {
  const states = new Map(agents.map(({ id, state }) => [id, state]));
  const urgency = ({ id, activity }: SessionInfo): number => {
    if (states.get(id) === "needs_decision") return 3;
    return states.get(id) === "finished" ? 2 : Number(activity === "waiting");
  };
  const rank = ({ pinned, state }: SessionInfo): number =>
    pinned ? 0 : state === "running" ? 1 : 2;
  return sessions.toReversed().sort((a, b) => urgency(b) - urgency(a) || rank(a) - rank(b));
}

/**
 * Whether a row shows the session's last lines. An agent's are only its footer, so its summary
 * takes their place, unless it ended without one: then they may say why.
 */
export const hasPreview = ({ exit }: SessionInfo, agent: AgentInfo | undefined): boolean =>
  !agent || (exit !== undefined && !agent.summary);

/** Whether each word of `query` is in the session's details or in `more`, in any letter case. */
export function matches(query: string, session: SessionInfo, more: readonly string[]): boolean {
  const { name, title, foreground, cwd, cmd, exit } = session;
  const state = [exit && describeExit(exit), whyWaiting(session)];
  const text = [name, title, foreground, cwd, ...cmd, ...state, ...more].join("\n").toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** The last `count` lines with a letter or digit. An agent's screen ends in borders and blanks. */
export function previewLines(lines: readonly string[], count: number): string[] {
  return lines
    .filter((line) => /[\p{L}\p{N}]/u.test(line))
    .slice(-count)
    .map((line) => line.replace(/ {4,}/g, "   "));
}
