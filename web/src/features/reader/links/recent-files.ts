/** The files that a session named last. */

import { type Hit, decide } from "../../../model/paths/resolve";
import type { Position } from "../../../model/paths/position";
import { type Candidate, propose } from "../../../model/paths/candidates";
import { PATHS_PER_REQUEST } from "../../../client/files/requests";
import type { Taps } from "./terminal-links";

export type Named = Map<string, Position | undefined>;

export const MAX_NAMED = 50;
const ROWS_AT_ONCE = 100;
const MAX_ROWS = 2000;
const MAX_SEARCHES = 2;

/** The files among some hits, the one that is lowest on the screen first. */
export function filesOf(hits: Hit[]): [string, Position | undefined][] {
  const place = ({ candidate: { ranges } }: Hit): number =>
    (ranges[0]?.row ?? 0) * 2 ** 16 + (ranges[0]?.from ?? 0);
  return hits
    .toSorted((a, b) => place(b) - place(a))
    .flatMap(({ matches: [match, other], candidate: { position } }) =>
      match?.kind === "file" && !other
        ? [[match.path, position] as [string, Position | undefined]]
        : [],
    );
}

/** Goes back through the terminal's history, and yields the list, the latest first, as it grows. */
export async function* namedInHistory({ screen, verdicts }: Taps): AsyncGenerator<Named> {
  const named: Named = new Map();
  const { length } = screen.terminal.buffer.active;
  let searches = 0;
  for (let end = length; end > Math.max(0, length - MAX_ROWS); end -= ROWS_AT_ONCE) {
    const first = Math.max(0, end - ROWS_AT_ONCE);
    const { rows, top, serial } = screen.extract(first, end - 1);
    const { candidates } = propose(rows, screen.terminal.cols, first - top, end - 1 - top);
    const hits = await decide(candidates, async (asked, search) => {
      const known = (candidate: Candidate) => verdicts.get(serial, candidate, search)?.matches;
      const unknown = asked.filter((candidate) => candidate.pathLike && !known(candidate));
      if (unknown.length > 0 && (!search || searches++ < MAX_SEARCHES)) {
        await verdicts.ask(serial, unknown.slice(0, (search ? 1 : 8) * PATHS_PER_REQUEST), search);
      }
      return asked.map((candidate) => known(candidate) ?? []);
    });
    for (const [path, position] of filesOf(hits)) if (!named.has(path)) named.set(path, position);
    yield named;
    if (named.size >= MAX_NAMED) return;
    await new Promise((resolve) => setTimeout(resolve));
  }
}
