/**
 * Remembers what the daemon said about each candidate.
 *
 * An answer is stored by the candidate's row and column, and not by its text alone, because the
 * same name means another file where it was printed in another directory.
 */

import type { Doubt, Meaning, NamesLocated } from "../../../protocol/messages";
import type { Candidate } from "../../../model/paths/candidates";
import type { ResolvedPath } from "../../../model/paths/resolve";
import type { FileScope } from "../../../client/files/requests";
import { locateNames, locatePaths, printedName } from "./ask-daemon";
import type { RowExcerpt, TerminalText } from "./terminal-text";

interface Lookup extends Meaning {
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
    private readonly text: TerminalText,
    private readonly scope: FileScope,
    /** Whether the daemon knows where each line was printed. */
    readonly knowsOrigins: () => boolean | undefined,
    private readonly abort: AbortSignal,
  ) {}

  /**
   * The last answer, if any. `firstRowId` is that of the excerpt in which the candidate was found.
   */
  get(firstRowId: number, candidate: Candidate, search: boolean): Lookup | undefined {
    return this.#known.get(keyOf(firstRowId, candidate, search));
  }

  /** Whether the candidate exists, but only a search can tell if a namesake is meant. */
  needsSearch(firstRowId: number, candidate: Candidate): boolean {
    return this.get(firstRowId, candidate, false)?.needsSearch ?? false;
  }

  /** Why the file that was meant may not be among the matches. */
  doubtOf(firstRowId: number, { candidate, searched }: ResolvedPath): Doubt | undefined {
    const search = searched || this.needsSearch(firstRowId, candidate);
    return this.get(firstRowId, candidate, search)?.doubt;
  }

  /** Leaves out the paths of which only namesakes exist. */
  withoutMissing(firstRowId: number, resolved: ResolvedPath[]): ResolvedPath[] {
    return resolved.filter((path) => this.doubtOf(firstRowId, path) !== "missing");
  }

  /** Asks the daemon about the candidates, and stores the answers. */
  async lookUp(
    excerpt: RowExcerpt,
    candidates: Candidate[],
    search: boolean,
  ): Promise<NamesLocated> {
    const { text, scope, abort } = this;
    const found = await (this.knowsOrigins()
      ? locateNames(
          scope,
          candidates.map((it) => printedName(text, excerpt, it)),
          search,
          abort,
        )
      : locatePaths(
          scope,
          candidates.map(({ path }) => path),
          search,
          abort,
        ));
    for (const [index, candidate] of candidates.entries()) {
      const key = keyOf(excerpt.firstRowId, candidate, search);
      const { matches = [], needsSearch, doubt } = found.entries[index] ?? {};
      const count = this.#known.get(key)?.count ?? 0;
      const mayAppear =
        matches.length === 0 && !search && candidate.pathLike && candidate.penalty <= 1;
      const recheckAt = Date.now() + ((mayAppear ? RECHECK_MS[count] : undefined) ?? Infinity);
      this.#known.set(key, { matches, needsSearch, doubt, recheckAt, count: count + 1 });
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
