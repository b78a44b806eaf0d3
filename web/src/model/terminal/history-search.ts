/**
 * The state of Find: the current match, its number, and how many there are.
 *
 * One request is under way at a time. What the user asks for meanwhile waits for it, so fast typing
 * and fast stepping cost few requests and lose no step. Output makes it count again, but only after
 * a rest, since each count reads the whole history.
 */

import { signal } from "@preact/signals";
import type {
  ClientMessageOf,
  HistoryMatch,
  HistoryMatches,
  HistoryPosition,
} from "../../protocol/messages";
import { START, compare } from "./positions";

/** What to search for, and where. */
export type SearchRequest = Omit<ClientMessageOf<"searchHistory">, "type" | "id">;

/** What a search has found. */
export interface SearchResult {
  query: string;
  total: number;
  current?: HistoryMatch;
  /** The number of `current`, from 1 for the oldest. Undefined if its text has gone since. */
  number?: number;
}

/** What a `HistorySearch` searches with, and what it reports. */
export interface SearchHost {
  search(request: SearchRequest): Promise<HistoryMatches>;
  /** The user has come to this match. */
  reveal(match: HistoryMatch): void;
  failed(error: unknown): void;
}

const LEAST_REST_MS = 400;
/** The rest before counting again is this many times as long as the last request took. */
const REST_PER_SEARCH_TIME = 4;

/** Goes from the newest match upwards, and round both ends. */
export class HistorySearch {
  /** Undefined while there is no query, or no answer for it yet. */
  readonly result = signal<SearchResult | undefined>(undefined);
  #query = "";
  /** The last answer, which has the current match and some of its neighbours. */
  #known?: HistoryMatches;
  /** Steps that are yet to be taken, towards the newer matches if positive. */
  #steps = 0;
  #outdated = false;
  #running = false;
  #resting?: ReturnType<typeof setTimeout>;
  /** Changes with the query, so that a late answer to an earlier one is ignored. */
  #generation = 0;

  constructor(private readonly host: SearchHost) {}

  /** Starts a new search, or ends it if `query` is empty. */
  find(query: string): void {
    this.#query = query;
    this.#generation++;
    this.#steps = 0;
    this.#known = this.result.value = undefined;
    void this.#run();
  }

  /** Goes to the next older match for -1, and to the next newer one for 1. */
  step(direction: -1 | 1): void {
    this.#steps += direction;
    void this.#run();
  }

  /** Call when the text may have changed. */
  textChanged(): void {
    this.#outdated = true;
    if (this.#resting === undefined) void this.#run();
  }

  dispose(): void {
    this.find("");
    clearTimeout(this.#resting);
  }

  async #run(): Promise<void> {
    if (this.#running) return;
    this.#running = true;
    while (this.#query) {
      const generation = this.#generation;
      const result = this.result.peek();
      const recount = this.#outdated && this.#resting === undefined;
      if (result && this.#steps === 0 && !recount) break;
      try {
        if (result?.current && this.#steps !== 0) await this.#takeStep(result.current);
        else await this.#count(result);
      } catch (error) {
        if (generation !== this.#generation) continue;
        this.#steps = 0;
        this.result.value = result?.total ? result : undefined;
        this.host.failed(error);
        break;
      }
    }
    this.#running = false;
  }

  /** Counts the matches. If there is no current one yet, goes to the newest. */
  async #count(result: SearchResult | undefined): Promise<void> {
    const current = result?.current;
    this.#outdated = false;
    const found = await this.#ask({
      before: current && { ...current, column: current.column + 1 },
    });
    const last = found.matches.at(-1);
    if (current && found.total > 0) return this.#publish(found, current);
    if (last) return this.#goTo(found, last);
    this.#steps = 0;
    this.#publish(found, undefined);
  }

  async #takeStep(current: HistoryMatch): Promise<void> {
    const older = this.#steps < 0;
    this.#steps += older ? 1 : -1;
    const neighbour = ({ matches }: HistoryMatches): HistoryMatch | undefined =>
      older
        ? matches.findLast((match) => compare(match, current) < 0)
        : matches.find((match) => compare(match, current) > 0);
    let found = this.#known;
    if (!found || !this.result.peek()?.number || !neighbour(found)) {
      found = await this.#ask(older ? { before: current } : { after: current });
    }
    let next = neighbour(found);
    if (!next && found.total > 0) {
      found = await (older ? this.#ask({}) : this.#askForOldest());
      next = found.matches.at(older ? -1 : 0);
    }
    if (next) this.#goTo(found, next);
    else this.#publish(found, undefined);
  }

  /** `after` leaves out a match that starts at the very position. */
  async #askForOldest(): Promise<HistoryMatches> {
    const found = await this.#ask({ after: START });
    return found.older === 0 ? found : this.#ask({ before: { ...START, column: 1 } });
  }

  /** Rejects if the query has changed by the time of the answer. */
  async #ask(where: {
    before?: HistoryPosition;
    after?: HistoryPosition;
  }): Promise<HistoryMatches> {
    const [generation, began] = [this.#generation, Date.now()];
    try {
      const found = await this.host.search({ query: this.#query, ...where });
      if (generation !== this.#generation) throw new Error("The query has changed.");
      return found;
    } finally {
      this.#rest(Math.max(LEAST_REST_MS, REST_PER_SEARCH_TIME * (Date.now() - began)));
    }
  }

  #rest(ms: number): void {
    clearTimeout(this.#resting);
    this.#resting = setTimeout(() => {
      this.#resting = undefined;
      if (this.#outdated) void this.#run();
    }, ms);
  }

  #goTo(found: HistoryMatches, match: HistoryMatch): void {
    this.#publish(found, match);
    this.host.reveal(match);
  }

  #publish(found: HistoryMatches, current: HistoryMatch | undefined): void {
    const index = found.matches.findIndex((match) => current && compare(match, current) === 0);
    const number = index < 0 ? undefined : found.older + index + 1;
    this.#known = found;
    this.result.value = { query: this.#query, total: found.total, current, number };
  }
}
