/** The part of a conversation that has been read: batches joined, and results matched to calls. */

import type { Batch, ConversationEntry } from "../../protocol/messages";

/** What came of a tool call. */
export type CallResult = Extract<ConversationEntry, { type: "result" }>;
/** An entry that has a place of its own in the conversation. A result is shown with its call. */
export type Item = Exclude<ConversationEntry, CallResult>;

const ITEM_TYPES: readonly string[] = ["prompt", "answer", "thinking", "call", "note"];

/** One unbroken stretch of a transcript. It never changes: adding a batch gives a new one. */
export class Transcript {
  private constructor(
    /** Shared by all that grew from one first batch. Item numbers mean nothing across origins. */
    readonly origin: symbol,
    /** The offsets between which the stretch lies. */
    readonly start: number,
    readonly end: number,
    /** The number of the first item. Items keep their numbers, so older pages make it negative. */
    readonly first: number,
    readonly items: readonly Item[],
    private readonly results: ReadonlyMap<string, CallResult>,
  ) {}

  /** A transcript of one batch. */
  static of(batch: Batch): Transcript {
    const results = new Map(resultsOf(batch));
    return new Transcript(Symbol(), batch.start, batch.end, 0, itemsOf(batch), results);
  }

  /** The number that the next item will get. */
  get next(): number {
    return this.first + this.items.length;
  }

  /** Whether it reaches back to the beginning of the conversation. */
  get whole(): boolean {
    return this.start === 0;
  }

  /** The result of `item`, if that is a call and has one. */
  resultOf(item: Item): CallResult | undefined {
    return item.type === "call" ? this.results.get(item.call) : undefined;
  }

  /** Adds a batch of a following stream. One that doesn't start at `end` replaces everything. */
  append(batch: Batch): Transcript {
    if (batch.start !== this.end) return Transcript.of(batch);
    const items = this.items.concat(itemsOf(batch));
    const results = new Map([...this.results, ...resultsOf(batch)]);
    return new Transcript(this.origin, this.start, batch.end, this.first, items, results);
  }

  /** Adds the page that ends at `start`. */
  prepend(page: Batch): Transcript {
    const older = itemsOf(page);
    const results = new Map([...resultsOf(page), ...this.results]);
    const first = this.first - older.length;
    return new Transcript(
      this.origin,
      page.start,
      this.end,
      first,
      older.concat(this.items),
      results,
    );
  }
}

/** A later release may add types of entries, which are skipped. */
function itemsOf({ entries }: Batch): Item[] {
  return entries.filter((entry): entry is Item => ITEM_TYPES.includes(entry.type));
}

function resultsOf({ entries }: Batch): [string, CallResult][] {
  return entries.filter((entry) => entry.type === "result").map((result) => [result.call, result]);
}
