/** The files that a session named last. */

import type { ResolvedPath } from "../../../model/paths/resolve";
import type { Position } from "../../../model/paths/position";
import type { Match } from "../../../protocol/messages";

/** A file that was named, or the files among which its name leaves a choice. */
export interface RecentFile {
  matches: Match[];
  position?: Position;
}

/** By their paths. */
export type RecentFiles = Map<string, RecentFile>;

/** How many files are listed. */
export const MAX_RECENT_FILES = 50;

/** The files, the lowest on the screen first. A choice is worth listing only if it has a line. */
export function filesOf(resolved: ResolvedPath[]): [string, RecentFile][] {
  const order = ({ candidate: { ranges } }: ResolvedPath): number =>
    (ranges[0]?.row ?? 0) * 2 ** 16 + (ranges[0]?.from ?? 0);
  return resolved
    .toSorted((a, b) => order(b) - order(a))
    .filter(
      ({ matches: [match, other], candidate, isUnsure }) =>
        match?.kind === "file" && !isUnsure && (!other || candidate.position),
    )
    .map(({ matches, candidate: { position } }) => [
      matches.map(({ path }) => path).join("\0"),
      { matches, position },
    ]);
}
