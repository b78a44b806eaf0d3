/** Asks the daemon what the candidates in a terminal mean. */

import { type FileScope, locate, requestWithRetry } from "../../../client/files/requests";
import type { Candidate } from "../../../model/paths/candidates";
import * as limits from "../../../protocol/generated/limits";
import type { NamesLocated, PrintedName } from "../../../protocol/messages";
import type { RowExcerpt, TerminalText } from "./terminal-text";

/** The candidate as it is sent, with where it was printed. */
export function printedName(
  text: TerminalText,
  { top, lines, screenTop = Infinity }: RowExcerpt,
  { path, entered, namedLine, ranges: [start] }: Candidate,
): PrintedName {
  const name = { path: entered?.[0] ? path.slice(entered[0].length + 1) : path, entered };
  if (!start) return name;
  const row = start.row - screenTop;
  const cell: PrintedName["cell"] =
    row < 0 ? undefined : [row, Math.max(0, text.cellsOf({ ...start, row: top + start.row }).from)];
  return { ...name, ...namedLine, historyLine: lines[start.row], cell };
}

/** Locates any number of names where they were printed. */
export async function locateNames(
  scope: FileScope,
  names: PrintedName[],
  search: boolean,
  abort: AbortSignal,
): Promise<NamesLocated> {
  const answers: Promise<NamesLocated>[] = [];
  for (let at = 0; at < names.length; at += limits.PATHS_PER_REQUEST) {
    const batch = names.slice(at, at + limits.PATHS_PER_REQUEST);
    const request = { type: "locateNames", id: scope.id ?? "", names: batch, search } as const;
    // Each search walks the project, so they take turns.
    const turn = Promise.resolve(search && answers.at(-1));
    answers.push(turn.then(() => requestWithRetry(scope, request, abort)));
  }
  const all = await Promise.all(answers);
  return {
    entries: all.flatMap(({ entries }) => entries),
    tried: all[0]?.tried ?? [],
    complete: all.every(({ complete }) => complete),
  };
}

/** The same from an older daemon, which starts from where the session is now. */
export async function locatePaths(
  scope: FileScope,
  paths: string[],
  search: boolean,
  abort: AbortSignal,
): Promise<NamesLocated> {
  const { matches, ...rest } = await locate(scope, paths, search, abort);
  const doubt = rest.complete ? undefined : "incomplete";
  return { ...rest, entries: paths.map((path) => ({ matches: matches.get(path) ?? [], doubt })) };
}
