/**
 * The part of a file's text that is in memory. When it grows past its limit at one end, it drops
 * text at the other.
 */

import type { ColourSpan } from "./ansi";
import { type TextChunk, mergeChunks } from "./decoder";

/** Replaces the characters `from..to` of the text with `insert`. */
export interface Edit {
  from: number;
  to: number;
  insert: string;
}

/** A followed log arrives line by line, so small chunks are merged up to this size. */
const SMALL_CHUNK_BYTES = 8192;

/** Holds consecutive chunks of text, and reports each change as an `Edit`. */
export class TextBuffer {
  /** The offsets in the file of the bytes that are held. */
  start = 0;
  end = 0;
  /** The number of the first line. Undefined if the lines before it haven't been counted. */
  firstLine: number | undefined = 1;
  /** In UTF-16 units. */
  length = 0;
  lineEnds = 0;
  #chunks: TextChunk[] = [];
  readonly #listeners = new Set<(edit: Edit) => void>();

  constructor(readonly maxBytes: number) {}

  /** Returns a function that removes the listener. */
  listen(listener: (edit: Edit) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  toString(): string {
    return this.#chunks.map(({ text }) => text).join("");
  }

  /** The coloured spans that overlap `from..to`, in order. */
  colours(from: number, to: number): ColourSpan[] {
    const found: ColourSpan[] = [];
    let at = 0;
    for (const { text, colours } of this.#chunks) {
      for (const run of at < to && at + text.length > from ? colours : []) {
        const moved = { from: at + run.from, to: at + run.to, style: run.style };
        if (moved.from < to && moved.to > from) found.push(moved);
      }
      at += text.length;
    }
    return found;
  }

  /** Empties the buffer, for text that will begin at `offset` in the file. */
  clear(offset: number): void {
    const to = this.length;
    this.#chunks = [];
    this.start = this.end = offset;
    this.length = this.lineEnds = 0;
    this.firstLine = offset === 0 ? 1 : undefined;
    this.#notify({ from: 0, to, insert: "" });
  }

  /** `chunk` must start where the buffer ends. */
  append(chunk: TextChunk): void {
    const last = this.#chunks.at(-1);
    if (!last) this.start = chunk.offset;
    this.end = chunk.offset + chunk.size;
    if (chunk.size === 0) return;
    if (last && last.size < SMALL_CHUNK_BYTES) this.#chunks.splice(-1, 1, mergeChunks(last, chunk));
    else this.#chunks.push(chunk);
    const from = this.length;
    this.#count(chunk, 1);
    this.#notify({ from, to: from, insert: chunk.text });

    while (this.end - this.start > this.maxBytes) {
      const dropped = this.#chunks.shift();
      if (!dropped) break;
      this.start += dropped.size;
      if (this.firstLine) this.firstLine += dropped.lineEnds;
      this.#count(dropped, -1);
      this.#notify({ from: 0, to: dropped.text.length, insert: "" });
    }
  }

  /** `chunk` must end where the buffer starts. */
  prepend(chunk: TextChunk): void {
    this.#chunks.unshift(chunk);
    this.start = chunk.offset;
    if (this.firstLine) this.firstLine -= chunk.lineEnds;
    if (this.start === 0) this.firstLine = 1;
    this.#count(chunk, 1);
    this.#notify({ from: 0, to: 0, insert: chunk.text });

    while (this.end - this.start > this.maxBytes) {
      const dropped = this.#chunks.pop();
      if (!dropped) break;
      const to = this.length;
      this.end -= dropped.size;
      this.#count(dropped, -1);
      this.#notify({ from: this.length, to, insert: "" });
    }
  }

  #count({ text, lineEnds }: TextChunk, sign: 1 | -1): void {
    this.length += sign * text.length;
    this.lineEnds += sign * lineEnds;
  }

  #notify(edit: Edit): void {
    for (const listener of this.#listeners) listener(edit);
  }
}
