/**
 * One search of a text, and the match that is chosen. A search can have millions of matching lines,
 * so only one page of them is held, and the searcher is asked again for the next.
 */

import { batch, signal } from "@preact/signals";
import { messageOf } from "../../../protocol/errors";
import * as limits from "../../../protocol/generated/limits";
import type { FoundLine, SearchEvent } from "../../../protocol/messages";
import type { SearchRequest, Searcher } from "./source";

/** Matches are marked in the text, listed with their context, or shown on their own. */
export type SearchView = "text" | "list" | "filter";

/** A matching line, a line of context, or the point where a followed file began again. */
export type Row = FoundLine | "reset";

/** Which page of the matching lines. */
export type PageRange = Pick<SearchRequest, "after" | "before" | "follow">;

/** Why a match was chosen: it is the first of a new search, or the user went forward or back. */
export type Cause = "typing" | "forward" | "back";

/** Chooses among a page's matching lines, which are all there once it `isComplete`. */
type Chooser = (matches: FoundLine[], isComplete: boolean) => FoundLine | undefined;

const PAGES: Record<SearchView, { limit: number; context: number }> = {
  text: { limit: 100, context: 0 },
  list: { limit: 100, context: 2 },
  filter: { limit: 500, context: 0 },
};
/** While following, older rows are dropped. */
const MAX_ROWS = 1000;
/** The range of the last matching lines. */
export const LAST_PAGE: PageRange = { before: Number.MAX_SAFE_INTEGER };

const first: Chooser = (matches) => matches[0];
const last: Chooser = (matches, isComplete) => (isComplete ? matches.at(-1) : undefined);

/** The state of a search, for a search bar and a list to draw. */
export class TextSearch {
  readonly request = signal<SearchRequest | undefined>(undefined);
  readonly view = signal<SearchView>("text");
  readonly rows = signal<Row[]>([]);
  readonly current = signal<FoundLine | undefined>(undefined);
  /** The matching lines that have been counted. It is all of them only if `isFinal`. */
  readonly count = signal({ total: 0, isFinal: false });
  /** The share of the text that has been searched, while a search runs. */
  readonly progress = signal<number | undefined>(undefined);
  readonly failure = signal<string | undefined>(undefined);
  #range: PageRange = {};
  #job = new AbortController();
  #isChoosing = false;

  constructor(
    private readonly searcher: () => Searcher,
    private readonly onChosen: (found: FoundLine, cause: Cause) => void,
  ) {}

  /** The matching lines of the page, without those from before a reset. */
  get matches(): FoundLine[] {
    return matchesIn(this.rows.value);
  }

  /** Whether new matching lines are added as the file grows. */
  get isFollowing(): boolean {
    return this.#range.follow === true && !this.#job.signal.aborted;
  }

  /** Begins a new search at `range`. Capitals in the pattern make case matter. */
  start(pattern: string, regex: boolean, range: PageRange): void {
    this.cancel();
    // In a regular expression, the capital of `\S` or `\p{L}` is no letter to be matched.
    const letters = regex ? pattern.replace(/\\[pPx]\{.*?\}|\\[pP].|\\./g, "") : pattern;
    const matchCase = letters !== letters.toLowerCase();
    batch(() => {
      this.request.value = pattern ? { pattern, regex, matchCase } : undefined;
      this.rows.value = [];
      this.current.value = this.failure.value = undefined;
      this.count.value = { total: 0, isFinal: false };
    });
    const backwards = range.before !== undefined || range.follow;
    void this.#load(range, backwards ? last : first).then((foundNone) => {
      const isElsewhere = foundNone && this.count.peek().total > 0;
      if (isElsewhere) void this.#load({}, first);
    });
  }

  /** Searches again, since the text has changed. The chosen match stays. */
  refresh(range = this.#range): void {
    const choose = range.before !== undefined || range.follow ? last : first;
    void this.#load(range, this.current.peek() ? undefined : choose);
  }

  /** Changes the view, and fetches the page that suits it. */
  show(view: SearchView, follow: boolean): void {
    this.view.value = view;
    if (view === "text") return;
    const { line = 1, index = 0 } = this.current.peek() ?? {};
    const { total, isFinal } = this.count.peek();
    const { limit } = PAGES[view];
    if (follow) void this.#load({ follow });
    else if (index < limit) void this.#load({});
    else void this.#load(isFinal && total - index <= limit ? LAST_PAGE : { after: line - 1 });
  }

  /** Replaces the page with the one before or after it. */
  turnPage(by: 1 | -1): void {
    const edge = this.matches.at(by > 0 ? -1 : 0);
    if (!edge) return;
    const { range, limit } = pageBeyond(edge, by, edge.offset !== undefined);
    void this.#load(range, undefined, "forward", limit);
  }

  /** Chooses the next or the previous matching line, going round at the ends. */
  async step(by: 1 | -1): Promise<void> {
    if (this.#isChoosing) return;
    const cause = by > 0 ? "forward" : "back";
    const nearest = by > 0 ? first : last;
    const current = this.current.peek();
    const { matches } = this;
    if (!current && matches.length > 0) return this.choose(nearest(matches, true), cause);
    const wanted = (current?.index ?? NaN) + by;
    const held = matches.find(({ index }) => index === wanted);
    if (held) return this.choose(held, cause);

    if (current && wanted >= 0) {
      const inLine = current.offset !== undefined || !!current.isCut;
      const { range, limit } = pageBeyond(current, by, inLine);
      const exact: Chooser = (page) => page.find(({ index }) => index === wanted);
      if (!(await this.#load(range, inLine ? exact : nearest, cause, limit))) return;
    }
    const { total } = this.count.peek();
    const end = this.matches.find(({ index }) => index === (by > 0 ? 0 : total - 1));
    if (end) this.choose(end, cause);
    else await this.#load(by > 0 ? {} : LAST_PAGE, nearest, cause);
  }

  /** Makes `found` the chosen match. */
  choose(found: FoundLine | undefined, cause: Cause): void {
    this.current.value = found;
    if (found) this.onChosen(found, cause);
  }

  /** Ends the search that runs. What it has found stays. */
  cancel(): void {
    this.#job.abort();
    this.#isChoosing = false;
    this.progress.value = undefined;
  }

  /** Fetches a page. Gives whether it ran to its end, and `chooser` chose nothing. */
  async #load(
    range: PageRange,
    chooser?: Chooser,
    cause: Cause = "typing",
    limit = 0,
  ): Promise<boolean> {
    this.cancel();
    const request = this.request.peek();
    if (!request) return false;
    const { signal: abort } = (this.#job = new AbortController());
    this.#range = range;
    this.#isChoosing = chooser !== undefined;
    batch(() => ([this.progress.value, this.failure.value] = [0, undefined]));

    let page: Row[] = [];
    const start = (): void => void ([page, this.progress.value] = [[], 0]);
    const events = (events: SearchEvent[]): void => {
      const isComplete = events.some(({ type }) => type === "searched");
      const added = events.flatMap((event) => this.#take(event));
      page = [...page, ...added].slice(-MAX_ROWS);
      // A page that turns out to be empty leaves the one before it in place.
      if (added.length > 0 || (isComplete && this.count.peek().total === 0)) this.#setRows(page);
      const chosen = chooser?.(matchesIn(page), isComplete);
      if (chosen || isComplete) this.#isChoosing = false;
      if (!chosen) return;
      chooser = undefined;
      this.choose(chosen, cause);
    };
    const size = PAGES[this.view.peek()];
    const asked = { ...request, ...size, ...range, limit: limit || size.limit };
    try {
      await this.searcher()(asked, { start, events: (all) => batch(() => events(all)) }, abort);
    } catch (error) {
      if (!abort.aborted) this.failure.value = messageOf(error);
    }
    if (abort.aborted) return false;
    this.cancel();
    return chooser !== undefined && !this.failure.peek();
  }

  /** Notes an event's counts, and gives the rows that it adds. */
  #take(event: SearchEvent): Row[] {
    switch (event.type) {
      case "line": {
        const { total, isFinal } = this.count.peek();
        if ((event.index ?? -1) >= total)
          this.count.value = { total: (event.index ?? 0) + 1, isFinal };
        return [event];
      }
      case "progress":
        if (!this.count.peek().isFinal) this.count.value = { total: event.total, isFinal: false };
        this.progress.value = event.bytes / Math.max(event.size ?? 0, event.bytes, 1);
        return [];
      case "searched":
        this.count.value = { total: event.total, isFinal: true };
        this.progress.value = undefined;
        if (event.total === 0) this.current.value = undefined;
        return [];
      case "reset":
        this.count.value = { total: 0, isFinal: true };
        this.current.value = undefined;
        return ["reset"];
      default:
        return [];
    }
  }

  /** The chosen match takes its new index, which differs if text was added or dropped before it. */
  #setRows(rows: Row[]): void {
    const current = this.current.peek();
    this.rows.value = rows;
    this.current.value = matchesIn(rows).find((row) => isSameLine(row, current)) ?? current;
  }
}

/** Whether two results are the same line, and the same piece of it. */
export function isSameLine(one: FoundLine, other: FoundLine | undefined): boolean {
  return one.line === other?.line && one.offset === other.offset;
}

/** The pieces of a very long line share its number, so a page can only begin with all of them. */
function pageBeyond(found: FoundLine, by: 1 | -1, includesLine: boolean) {
  const line = includesLine ? found.line - by : found.line;
  const limit = found.offset === undefined ? undefined : limits.SEARCH_LINES;
  return { range: by > 0 ? { after: line } : { before: line }, limit };
}

function matchesIn(rows: Row[]): FoundLine[] {
  const since = rows.slice(rows.lastIndexOf("reset") + 1);
  return since.filter((row): row is FoundLine => row !== "reset" && row.index !== undefined);
}
