/**
 * Remembers what the daemon said about each candidate.
 *
 * An answer is stored by the candidate's row and column, and not by its text alone. So after a
 * `cd`, a `README.md` further up still means the file that it meant when it was printed.
 */

import type { Match } from "../../../protocol/messages";
import type { Candidate } from "../../../model/paths/candidates";
import { type FileScope, type LocateResult, locate } from "../../../client/files/requests";

interface Lookup {
  matches: Match[];
  /** When to look for a missing file again, because files are often named before they exist. */
  recheckAt: number;
  /** How often it has been looked up. */
  count: number;
}

const MAX_LOOKUPS = 30_000;
const RECHECK_MS = [1500, 3000, 6000, 15_000, 30_000];

/** The lookups of one terminal. */
export class LookupCache {
  readonly #known = new Map<string, Lookup>();

  constructor(
    private readonly scope: FileScope,
    private readonly abort: AbortSignal,
  ) {}

  /**
   * The last answer, if any. `firstRowId` is that of the excerpt in which the candidate was found.
   */
  get(firstRowId: number, candidate: Candidate, search: boolean): Lookup | undefined {
    return this.#known.get(keyOf(firstRowId, candidate, search));
  }

  /** Asks the daemon about the candidates, and stores the answers. */
  async lookUp(
    firstRowId: number,
    candidates: Candidate[],
    search: boolean,
  ): Promise<LocateResult> {
    const paths = candidates.map(({ path }) => path);
    const found = await locate(this.scope, paths, search, this.abort);
    for (const candidate of candidates) {
      const key = keyOf(firstRowId, candidate, search);
      const matches = found.matches.get(candidate.path) ?? [];
      const count = this.#known.get(key)?.count ?? 0;
      const mayAppear =
        matches.length === 0 && !search && candidate.pathLike && candidate.penalty <= 1;
      const recheckAt = Date.now() + ((mayAppear ? RECHECK_MS[count] : undefined) ?? Infinity);
      this.#known.set(key, { matches, recheckAt, count: count + 1 });
    }
    for (const key of this.#known.keys()) {
      if (this.#known.size <= MAX_LOOKUPS) break;
      this.#known.delete(key);
    }
    return found;
  }
}

function keyOf(firstRowId: number, { ranges: [start], path }: Candidate, search: boolean): string {
  return `${firstRowId + (start?.row ?? 0)} ${start?.from} ${Number(search)} ${path}`;
}
