/** Finds the files that a terminal's history names, for the Recent list. */

import { type Candidate, findCandidates } from "../../../model/paths/candidates";
import { resolveCandidates } from "../../../model/paths/resolve";
import * as limits from "../../../protocol/generated/limits";
import { MAX_RECENT_FILES, type RecentFiles, filesOf } from "../links/recent-files";
import type { TerminalLinks } from "../links/terminal-links";

/** How many rows of history are looked through. */
export const RECENT_ROWS = 2000;
const ROWS_AT_ONCE = 100;
const MAX_SEARCHES = 2;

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
    const excerpt = text.excerpt(first, end - 1);
    const { rows, top, firstRowId } = excerpt;
    const isUnsure = (candidate: Candidate): boolean => lookups.needsSearch(firstRowId, candidate);
    const { candidates } = findCandidates(rows, text.terminal.cols, first - top, end - 1 - top);
    const resolved = await resolveCandidates(
      candidates,
      async (asked, search) => {
        const known = (candidate: Candidate) => lookups.get(firstRowId, candidate, search)?.matches;
        const unknown = asked.filter((candidate) => candidate.pathLike && !known(candidate));
        // A name that exists would be missing from the list without its search.
        const due =
          search && unknown.length > 0 && searches++ >= MAX_SEARCHES
            ? unknown.filter(isUnsure)
            : unknown;
        const most = (search && !due.some(isUnsure) ? 1 : 8) * limits.PATHS_PER_REQUEST;
        if (due.length > 0) await lookups.lookUp(excerpt, due.slice(0, most), search);
        return asked.map((candidate) => known(candidate) ?? []);
      },
      isUnsure,
    );
    const named = filesOf(lookups.withoutMissing(firstRowId, resolved));
    for (const [key, file] of named) if (!files.has(key)) files.set(key, file);
    yield files;
    if (files.size >= MAX_RECENT_FILES) return;
    await new Promise((resolve) => setTimeout(resolve));
  }
}
