/** The files that a session named last. */

import { type ResolvedPath, resolveCandidates } from "../../../model/paths/resolve";
import type { Position } from "../../../model/paths/position";
import { type Candidate, findCandidates } from "../../../model/paths/candidates";
import * as limits from "../../../protocol/generated/limits";
import type { TerminalLinks } from "./terminal-links";

/** Paths, each with the position that was printed beside it. */
export type RecentFiles = Map<string, Position | undefined>;

/** How many files are listed. */
export const MAX_RECENT_FILES = 50;
/** How many rows of history are looked through. */
export const RECENT_ROWS = 2000;
const ROWS_AT_ONCE = 100;
const MAX_SEARCHES = 2;

/** The resolved paths that mean exactly one file, the lowest on the screen first. */
export function filesOf(resolved: ResolvedPath[]): [string, Position | undefined][] {
  const order = ({ candidate: { ranges } }: ResolvedPath): number =>
    (ranges[0]?.row ?? 0) * 2 ** 16 + (ranges[0]?.from ?? 0);
  return resolved
    .toSorted((a, b) => order(b) - order(a))
    .flatMap(({ matches: [match, other], candidate: { position } }) =>
      match?.kind === "file" && !other
        ? [[match.path, position] as [string, Position | undefined]]
        : [],
    );
}

/** Goes back through the terminal's history, and yields the list, the latest first, as it grows. */
export async function* filesInHistory({
  text,
  lookups,
}: TerminalLinks): AsyncGenerator<RecentFiles> {
  const files: RecentFiles = new Map();
  const { length } = text.terminal.buffer.active;
  let searches = 0;
  for (let end = length; end > Math.max(0, length - RECENT_ROWS); end -= ROWS_AT_ONCE) {
    const first = Math.max(0, end - ROWS_AT_ONCE);
    const { rows, top, firstRowId } = text.excerpt(first, end - 1);
    const { candidates } = findCandidates(rows, text.terminal.cols, first - top, end - 1 - top);
    const resolved = await resolveCandidates(candidates, async (asked, search) => {
      const known = (candidate: Candidate) => lookups.get(firstRowId, candidate, search)?.matches;
      const unknown = asked.filter((candidate) => candidate.pathLike && !known(candidate));
      if (unknown.length > 0 && (!search || searches++ < MAX_SEARCHES)) {
        await lookups.lookUp(
          firstRowId,
          unknown.slice(0, (search ? 1 : 8) * limits.PATHS_PER_REQUEST),
          search,
        );
      }
      return asked.map((candidate) => known(candidate) ?? []);
    });
    for (const [path, position] of filesOf(resolved))
      if (!files.has(path)) files.set(path, position);
    yield files;
    if (files.size >= MAX_RECENT_FILES) return;
    await new Promise((resolve) => setTimeout(resolve));
  }
}
