/** Lets the file system decide among candidates. */

import type { Candidate } from "./candidates";
import { overlap } from "./rows";

export interface Match {
  path: string;
  kind: "file" | "dir" | "other";
}

export interface Hit {
  candidate: Candidate;
  /** More than one leaves the choice to the user. */
  matches: Match[];
  /** It was found by a search, and not where its name points. */
  searched: boolean;
}

/** Gives the matches of each candidate, in order. */
export type LookUp = (candidates: Candidate[], search: boolean) => Match[][] | Promise<Match[][]>;

/** The candidates that exist, without overlaps, the best first. */
export async function decide(candidates: Candidate[], lookUp: LookUp): Promise<Hit[]> {
  const direct = await tryAll(candidates, lookUp, false);
  // A search walks a whole repository, so it is kept for what could still change the outcome.
  const open = candidates.filter(
    (candidate) =>
      isSearchable(candidate) &&
      direct.every(
        (hit) => !overlap(hit.candidate.ranges, candidate.ranges) || mayBeat(candidate, hit),
      ),
  );
  const searched = await tryAll(open, lookUp, true);

  const chosen: Hit[] = [];
  for (const hit of [...direct, ...searched].sort(byPreference)) {
    if (!chosen.some(({ candidate }) => overlap(candidate.ranges, hit.candidate.ranges))) {
      chosen.push(hit);
    }
  }
  return chosen;
}

async function tryAll(candidates: Candidate[], lookUp: LookUp, searched: boolean): Promise<Hit[]> {
  const answers = candidates.length > 0 ? await lookUp(candidates, searched) : [];
  return candidates
    .map((candidate, index) => ({ candidate, matches: answers[index] ?? [], searched }))
    .filter(({ matches }) => matches.length > 0);
}

function isSearchable({ path, pathLike, doubtful }: Candidate): boolean {
  return pathLike && !doubtful && !/^(?:[/~]|\.\.?\/)/.test(path);
}

function mayBeat({ name }: Candidate, hit: Hit): boolean {
  const found = hit.candidate.name;
  const runsOn = name.startsWith(found) && hit.matches[0]?.kind === "file";
  return name.length > found.length && !runsOn && !/[\s:]/.test(name);
}

function byPreference(a: Hit, b: Hit): number {
  return (
    Number(a.candidate.doubtful) - Number(b.candidate.doubtful) ||
    b.candidate.name.length - a.candidate.name.length ||
    Number(a.searched) - Number(b.searched) ||
    a.candidate.spelling - b.candidate.spelling
  );
}
