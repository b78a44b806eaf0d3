/**
 * The part of a file's text that is in memory. When it grows past its limit at one end, it drops
 * text at the other.
 *
 * Only a line feed ends a line, as for `grep -n`. A carriage return on its own starts a new row of
 * the same line. A position is a count of UTF-16 units from the start of what is held.
 *
 * When a followed file is replaced, its text stays above a divider until it is dropped. `start`,
 * `end` and `firstLine` describe only what is below the last divider.
 */

import { type Bytes, EMPTY, concat } from "../../../protocol/bytes";
import type { ColourSpan } from "./ansi";
import { type TextChunk, lineFeedsIn, mergeChunks } from "./decoder";

/** Replaces the characters `from..to` of the text with `insert`. */
export interface Edit {
  from: number;
  to: number;
  insert: string;
}

/** The positions of a line's text, or of as much of it as is held. */
export interface LineRange {
  from: number;
  to: number;
  hasStart: boolean;
  /** Its line feed is held. */
  hasEnd: boolean;
}

/** A chunk, with the number of the line in which it starts. A divider has none. */
interface Numbered {
  chunk: TextChunk;
  line?: number;
}

/** A followed log arrives line by line, so small chunks are merged up to this size. */
const SMALL_CHUNK_BYTES = 8192;
/** What each chunk above a divider counts as at least, which bounds how many there are. */
const LEAST_EARLIER_BYTES = 4096;
/** Lines that haven't been counted are numbered from here, so that they can be told apart. */
const UNCOUNTED = 2 ** 50;

/** Whether `line` is a line's real number. */
export const isCounted = (line: number): boolean => line < UNCOUNTED / 2;

const lineFeeds = new WeakMap<TextChunk, number[]>();

/** Holds consecutive chunks of text, and reports each change as an `Edit`. */
export class TextBuffer {
  /** The offsets in the file of the bytes that are held. */
  start = 0;
  end = 0;
  /** The number of the line at `start`. See `isCounted`. */
  firstLine = 1;
  lineEnds = 0;
  /** Of all the text, also that above dividers. */
  length = 0;
  #chunks: TextChunk[] = [];
  #earlier: Numbered[] = [];
  #earlierBytes = 0;
  #earlierLength = 0;
  readonly #listeners = new Set<(edit: Edit) => void>();

  constructor(readonly maxBytes: number) {}

  /** The position of the byte `start`. It is 0 unless there is a divider. */
  get from(): number {
    return this.#earlierLength;
  }

  /** Whether some of the bytes are not valid in their charset. */
  get hasInvalid(): boolean {
    return this.#chunks.some((chunk) => chunk.hasInvalid);
  }

  /** Returns a function that removes the listener. */
  listen(listener: (edit: Edit) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** The text as it is laid out, with "\n" after each row. Edits describe this. */
  toString(): string {
    return asRows(this.slice(0, this.length));
  }

  /** The text at `from..to`, with its carriage returns. */
  slice(from: number, to: number): string {
    const parts = [...this.#within(from, to)];
    return parts.map(({ chunk, at }) => chunk.text.slice(Math.max(0, from - at), to - at)).join("");
  }

  /** The file's bytes at the offsets `from..to`, as far as they are held. */
  bytes(from: number, to: number): Bytes {
    const chunks = this.#chunks.filter(
      ({ offset, bytes }) => offset < to && offset + bytes.length > from,
    );
    return concat(
      chunks.map(({ offset, bytes }) => bytes.subarray(Math.max(0, from - offset), to - offset)),
    );
  }

  /** The chunk that has the byte `offset`, and its position. */
  chunkAt(offset: number): { chunk: TextChunk; at: number } | undefined {
    for (const { chunk, at } of this.#within(this.from, this.length)) {
      if (chunk.offset <= offset && offset < chunk.offset + chunk.bytes.length)
        return { chunk, at };
    }
    return undefined;
  }

  /** The coloured spans that overlap `from..to`, in order. */
  colours(from: number, to: number): ColourSpan[] {
    return [...this.#within(from, to)].flatMap(({ chunk, at }) =>
      chunk.colours
        .filter((run) => at + run.from < to && at + run.to > from)
        .map((run) => ({ from: at + run.from, to: at + run.to, style: run.style })),
    );
  }

  /** The number of the line that has `position`. Undefined in a divider. */
  lineAt(position: number): number | undefined {
    for (const { chunk, at, line } of this.#within(position, position + 1)) {
      return line && line + countBelow(lineFeedsOf(chunk), position - at);
    }
    return this.firstLine + this.lineEnds;
  }

  /** Where a line below the last divider is. */
  rangeOf(line: number): LineRange | undefined {
    const index = line - this.firstLine;
    if (index < 0 || index > this.lineEnds) return undefined;
    const from = index === 0 ? this.from : this.#lineFeed(index - 1) + 1;
    const hasStart = index > 0 || this.start === 0 || (this.#chunks[0]?.startsLine ?? false);
    return { from, to: this.#lineFeed(index), hasStart, hasEnd: index < this.lineEnds };
  }

  /** Empties the buffer, for text that will begin at `offset` in the file. */
  clear(offset: number): void {
    const to = this.length;
    this.#earlier = [];
    this.length = this.#earlierLength = this.#earlierBytes = 0;
    this.#begin(offset);
    this.#notify({ from: 0, to, insert: "" });
  }

  /** Keeps the text above a divider that says `note`, for text that will begin at `offset`. */
  divide(note: string, offset: number): void {
    const endsRow = this.length === 0 || this.slice(this.length - 1, this.length) === "\n";
    const blank = { offset, bytes: EMPTY, colours: [], startsLine: false, hasInvalid: false };
    const lineEnd = { ...blank, text: endsRow ? "" : "\n", lineEnds: 0 };
    const divider = { ...blank, text: `${note}\n`, lineEnds: 0 };
    let line = this.firstLine;
    for (const chunk of [...this.#chunks, lineEnd, divider]) {
      this.#earlier.push({ chunk, line: chunk === divider ? undefined : line });
      this.#earlierBytes += earlierSizeOf(chunk);
      line += chunk.lineEnds;
    }
    const [from, insert] = [this.length, lineEnd.text + divider.text];
    this.#earlierLength = this.length += insert.length;
    this.#begin(offset);
    this.#notify({ from, to: from, insert });
    this.#dropFromStart();
  }

  /** `chunk` must start where the buffer ends. */
  append(chunk: TextChunk): void {
    const last = this.#chunks.at(-1);
    if (!last) this.start = chunk.offset;
    this.end = chunk.offset + chunk.bytes.length;
    if (chunk.bytes.length === 0) return;
    if (last?.text) chunk = { ...chunk, startsLine: last.text.endsWith("\n") };
    if (!last || last.bytes.length >= SMALL_CHUNK_BYTES) this.#chunks.push(chunk);
    else this.#chunks.splice(-1, 1, mergeChunks(last, chunk));
    const from = this.length;
    this.#count(chunk, 1);
    this.#notify({ from, to: from, insert: asRows(chunk.text) });
    this.#dropFromStart();
  }

  /** `chunk` must end where the buffer starts, and there must be no divider. */
  prepend(chunk: TextChunk): void {
    this.#chunks.unshift(chunk);
    this.start = chunk.offset;
    this.firstLine = this.start === 0 ? 1 : this.firstLine - chunk.lineEnds;
    this.#count(chunk, 1);
    this.#notify({ from: 0, to: 0, insert: asRows(chunk.text) });

    while (this.end - this.start > this.maxBytes) {
      const dropped = this.#chunks.pop();
      if (!dropped) break;
      const to = this.length;
      this.end -= dropped.bytes.length;
      this.#count(dropped, -1);
      this.#notify({ from: this.length, to, insert: "" });
    }
  }

  #begin(offset: number): void {
    this.#chunks = [];
    this.start = this.end = offset;
    this.lineEnds = 0;
    this.firstLine = offset === 0 ? 1 : UNCOUNTED;
  }

  #dropFromStart(): void {
    while (this.#earlierBytes + this.end - this.start > this.maxBytes) {
      const earlier = this.#earlier.shift()?.chunk;
      const dropped = earlier ?? this.#chunks.shift();
      if (!dropped) break;
      if (earlier) {
        this.#earlierBytes -= earlierSizeOf(earlier);
        this.#earlierLength -= earlier.text.length;
        this.length -= earlier.text.length;
      } else {
        this.start += dropped.bytes.length;
        this.firstLine += dropped.lineEnds;
        this.#count(dropped, -1);
      }
      if (dropped.text) this.#notify({ from: 0, to: dropped.text.length, insert: "" });
    }
  }

  /** The chunks that overlap `from..to`, with their positions. */
  *#within(from: number, to: number): Generator<Numbered & { at: number }> {
    let [at, line] = [0, this.firstLine];
    for (const earlier of this.#earlier) {
      if (at < to && at + earlier.chunk.text.length > from) yield { ...earlier, at };
      at += earlier.chunk.text.length;
    }
    for (const chunk of this.#chunks) {
      if (at < to && at + chunk.text.length > from) yield { chunk, line, at };
      at += chunk.text.length;
      line += chunk.lineEnds;
    }
  }

  /** The position of a line feed, counted from 0 below the last divider, or else of the end. */
  #lineFeed(index: number): number {
    let at = this.from;
    for (const chunk of this.#chunks) {
      if (index < chunk.lineEnds) return at + (lineFeedsOf(chunk)[index] ?? 0);
      index -= chunk.lineEnds;
      at += chunk.text.length;
    }
    return at;
  }

  #count({ text, lineEnds }: TextChunk, sign: 1 | -1): void {
    this.length += sign * text.length;
    this.lineEnds += sign * lineEnds;
  }

  #notify(edit: Edit): void {
    for (const listener of this.#listeners) listener(edit);
  }
}

const asRows = (text: string): string => text.replaceAll("\r", "\n");

const earlierSizeOf = ({ bytes }: TextChunk): number => Math.max(bytes.length, LEAST_EARLIER_BYTES);

/** Worked out only for the chunks that are looked at. */
function lineFeedsOf(chunk: TextChunk): number[] {
  const found = lineFeeds.get(chunk) ?? lineFeedsIn(chunk.text);
  lineFeeds.set(chunk, found);
  return found;
}

function countBelow(sorted: number[], limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? limit) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
