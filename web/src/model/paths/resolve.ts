/** Looks candidates up, and chooses the best of those that exist. */

import type { Match } from "../../protocol/messages";
import type { Candidate } from "./candidates";
import { overlap } from "./rows";

/** A candidate that exists. */
export interface ResolvedPath {
  candidate: Candidate;
  /** More than one leaves the choice to the user. */
  matches: Match[];
  /** Only a search of the project found it. */
  searched: boolean;
  /** A namesake may be meant, and no search has said yet whether there is one. */
  isUnsure?: boolean;
}

/** Gives the matches of each candidate, in order. With `search`, from anywhere in the project. */
export type LookUp = (candidates: Candidate[], search: boolean) => Match[][] | Promise<Match[][]>;

/**
 * The candidates that exist, without overlaps, the best first. One that `needsSearch` exists, but
 * is searched for all the same.
 */
export async function resolveCandidates(
  candidates: Candidate[],
  lookUp: LookUp,
  needsSearch: (candidate: Candidate) => unknown = () => false,
): Promise<ResolvedPath[]> {
  const direct = await tryAll(candidates, lookUp, false);
  // A search walks a whole repository, so it is kept for what could still change the outcome.
  const open = candidates.filter(
    (candidate) =>
      isSearchable(candidate) &&
      direct.every(
        (resolved) =>
          !overlap(resolved.candidate.ranges, candidate.ranges) || mayBeat(candidate, resolved),
      ),
  );
  const unsure = new Set(
    choose(direct)
      .map(({ candidate }) => candidate)
      .filter(needsSearch),
  );
  const searched = await tryAll([...new Set([...unsure, ...open])], lookUp, true);

  const checked = direct.map((resolved) => {
    if (!unsure.has(resolved.candidate)) return resolved;
    const matches = searched.find(({ candidate }) => candidate === resolved.candidate)?.matches;
    return matches ? { ...resolved, matches } : { ...resolved, isUnsure: true };
  });
  return choose([...checked, ...searched]);
}

function choose(found: ResolvedPath[]): ResolvedPath[] {
  const chosen: ResolvedPath[] = [];
  for (const resolved of found.toSorted(byPreference)) {
    if (!chosen.some(({ candidate }) => overlap(candidate.ranges, resolved.candidate.ranges))) {
      chosen.push(resolved);
    }
  }
  return chosen;
}

async function tryAll(
  candidates: Candidate[],
  lookUp: LookUp,
  searched: boolean,
): Promise<ResolvedPath[]> {
  const answers = candidates.length > 0 ? await lookUp(candidates, searched) : [];
  return candidates
    .map((candidate, index) => ({ candidate, matches: answers[index] ?? [], searched }))
    .filter(({ matches }) => matches.length > 0);
}

function isSearchable({ path, pathLike, crossesLineEnd }: Candidate): boolean {
  return pathLike && !crossesLineEnd && !/^(?:[/~]|\.\.?\/)/.test(path);
}

/** Whether a longer candidate could win over an overlapping one that was found without a search. */
function mayBeat({ name }: Candidate, resolved: ResolvedPath): boolean {
  const found = resolved.candidate.name;
  const runsOn = name.startsWith(found) && resolved.matches[0]?.kind === "file";
  return name.length > found.length && !runsOn && !/[\s:]/.test(name);
}

function byPreference(a: ResolvedPath, b: ResolvedPath): number {
  return (
    Number(a.candidate.crossesLineEnd) - Number(b.candidate.crossesLineEnd) ||
    b.candidate.name.length - a.candidate.name.length ||
    Number(a.searched) - Number(b.searched) ||
    a.candidate.rank - b.candidate.rank
  );
}
