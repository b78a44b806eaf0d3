/**
 * What the daemon said about each candidate. A verdict belongs to a place on the screen and not to
 * a text, so `README.md` keeps meaning the file that it meant when it was printed.
 */

import type { Match } from "../../../model/paths/resolve";
import type { Candidate } from "../../../model/paths/candidates";
import { type Source, type Whereabouts, locate } from "../../../client/files/requests";

interface Verdict {
  matches: Match[];
  /** When a miss is worth asking about again, because files are often named before they exist. */
  recheckAt: number;
  asked: number;
}

const MAX_VERDICTS = 30_000;
const RECHECK_MS = [1500, 3000, 6000, 15_000, 30_000];

export class Verdicts {
  readonly #known = new Map<string, Verdict>();

  constructor(
    private readonly source: Source,
    private readonly abort: AbortSignal,
  ) {}

  /** `serial` is that of the extract which the candidate was proposed from. */
  get(serial: number, candidate: Candidate, search: boolean): Verdict | undefined {
    return this.#known.get(keyOf(serial, candidate, search));
  }

  async ask(serial: number, candidates: Candidate[], search: boolean): Promise<Whereabouts> {
    const paths = candidates.map(({ path }) => path);
    const found = await locate(this.source, paths, search, this.abort);
    for (const candidate of candidates) {
      const key = keyOf(serial, candidate, search);
      const matches = found.matches.get(candidate.path) ?? [];
      const asked = this.#known.get(key)?.asked ?? 0;
      const awaited =
        matches.length === 0 && !search && candidate.pathLike && candidate.oddness <= 1;
      const recheckAt = Date.now() + ((awaited ? RECHECK_MS[asked] : undefined) ?? Infinity);
      this.#known.set(key, { matches, recheckAt, asked: asked + 1 });
    }
    for (const key of this.#known.keys()) {
      if (this.#known.size <= MAX_VERDICTS) break;
      this.#known.delete(key);
    }
    return found;
  }
}

function keyOf(serial: number, { ranges: [start], path }: Candidate, search: boolean): string {
  return `${serial + (start?.row ?? 0)} ${start?.from} ${Number(search)} ${path}`;
}
