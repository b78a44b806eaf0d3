/**
 * Searches a conversation from its end backwards. Older pages are fetched only until they give the
 * match that is wanted, so the count is a lower bound until the beginning has been reached.
 */

import { computed, effect, signal } from "@preact/signals";
import type { ConversationFeed } from "./feed";
import type { CallResult, Item, Transcript } from "./transcript";

/** One place where the query occurs. */
export interface SearchMatch {
  origin: symbol;
  /** The item's number in the transcript. */
  item: number;
  /** Which occurrence in that item, from 0. */
  nth: number;
}

/**
 * - `searching`: older pages are being fetched.
 * - `stalled`: they can't be, or the end is out of date, so there may be matches that aren't known.
 * - `none`: the whole conversation has no match.
 */
export type SearchStatus = "idle" | "found" | "searching" | "stalled" | "none";

type Feed = Pick<ConversationFeed, "transcript" | "live" | "olderFailure" | "loadOlder">;

/** Finds `query` in any letter case, with any run of white space for each of its own. */
export function patternOf(query: string): RegExp | undefined {
  const words = query.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return words ? new RegExp(words.replace(/\s+/g, "\\s+"), "gi") : undefined;
}

/** The state of the find bar. It follows the feed until `dispose`. */
export class ConversationSearch {
  readonly query = signal("");
  readonly pattern = computed(() => patternOf(this.query.value));
  /** The match to show. Each step makes a new object, even if it is the same match again. */
  readonly current = signal<SearchMatch | undefined>(undefined);
  readonly #wantsOlder = signal(false);
  /** Each item's count is kept, so that a new page costs only its own text. */
  readonly #counter = computed(() => {
    const pattern = this.pattern.value;
    const counts = new WeakMap<Item, { result?: CallResult; count: number }>();
    return (item: Item, result: CallResult | undefined): number => {
      const known = counts.get(item);
      if (known && known.result === result) return known.count;
      const count = (pattern && this.textOf(item, result).match(pattern)?.length) ?? 0;
      counts.set(item, { result, count });
      return count;
    };
  });
  /** The items that match, the newest first. */
  readonly #hits = computed(() => {
    const [transcript, countIn] = [this.feed.transcript.value, this.#counter.value];
    if (!transcript || !this.pattern.value) return [];
    return transcript.items
      .map((item, index) => ({
        item: transcript.first + index,
        count: countIn(item, transcript.resultOf(item)),
      }))
      .filter(({ count }) => count > 0)
      .reverse();
  });
  readonly #stopSeeking: () => void;

  constructor(
    private readonly feed: Feed,
    /** The text that an item shows when it is unfolded. */
    private readonly textOf: (item: Item, result: CallResult | undefined) => string,
  ) {
    this.#stopSeeking = effect(() => this.#seek());
  }

  get status(): SearchStatus {
    if (!this.pattern.value) return "idle";
    if (this.current.value && !this.#wantsOlder.value) return "found";
    if (!this.feed.live.value || this.feed.olderFailure.value) return "stalled";
    return this.feed.transcript.value?.whole ? "none" : "searching";
  }

  /** How many matches are known. */
  get count(): number {
    return this.#hits.value.reduce((sum, { count }) => sum + count, 0);
  }

  /** The place of the current match, where the newest is 1. */
  get place(): number {
    const current = this.current.value;
    if (!current) return 0;
    const later = this.#hits.value.filter(({ item }) => item >= current.item);
    return later.reduce((sum, { count }) => sum + count, 0) - current.nth;
  }

  /** Starts again from the end. */
  find(query: string): void {
    this.query.value = query;
    this.#wantsOlder.value = false;
    this.current.value = undefined;
  }

  /** Goes to the match before this one, or from the first round to the last. */
  older(): void {
    this.#wantsOlder.value = true;
  }

  /** Goes to the match after this one. At the last it stays, since the first may not be known. */
  newer(): void {
    const current = this.current.peek();
    if (!current) return;
    const hit = this.#hits
      .peek()
      .findLast(
        ({ item, count }) =>
          item > current.item || (item === current.item && current.nth + 1 < count),
      );
    const nth = hit?.item === current.item ? current.nth + 1 : 0;
    this.#wantsOlder.value = false;
    this.current.value = hit ? { ...current, item: hit.item, nth } : { ...current };
  }

  dispose(): void {
    this.#stopSeeking();
  }

  #seek(): void {
    const [transcript, current] = [this.feed.transcript.value, this.current.value];
    const hit = this.#hits.value.find(({ item }) => item === current?.item);
    if (current && (current.origin !== transcript?.origin || !hit || current.nth >= hit.count)) {
      this.current.value = undefined;
      return;
    }
    if (!transcript || !this.pattern.value || (current && !this.#wantsOlder.value)) return;
    const match =
      this.#before(transcript, current) ??
      (transcript.whole ? this.#before(transcript) : undefined);
    if (match) {
      this.#wantsOlder.value = false;
      this.current.value = match;
    } else if (this.feed.live.value && !this.feed.olderFailure.value) {
      this.feed.loadOlder();
    }
  }

  /** The known match before `match`, or without one the newest. */
  #before({ origin }: Transcript, match?: SearchMatch): SearchMatch | undefined {
    if (match && match.nth > 0) return { ...match, nth: match.nth - 1 };
    const hit = this.#hits.value.find(({ item }) => item < (match?.item ?? Infinity));
    return hit && { origin, item: hit.item, nth: hit.count - 1 };
  }
}
