/** The run of a file's text that is in memory. It grows at either end and shrinks at the other. */

import type { Colouring } from "./ansi";
import { type Piece, mergePieces } from "./decoder";

export interface Edit {
  from: number;
  to: number;
  insert: string;
}

/** A followed log arrives line by line; its pieces are merged up to this size. */
const SMALL_PIECE = 8192;

export class TextBuffer {
  /** The bytes of the file that are held. */
  start = 0;
  end = 0;
  /** The number of the first line, unless nobody has counted the lines before it. */
  firstLine: number | undefined = 1;
  length = 0;
  lineEnds = 0;
  #pieces: Piece[] = [];
  readonly #listeners = new Set<(edit: Edit) => void>();

  constructor(private readonly maxBytes: number) {}

  listen(listener: (edit: Edit) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  toString(): string {
    return this.#pieces.map(({ text }) => text).join("");
  }

  /** The colourings that reach into `from..to`, in order. */
  colourings(from: number, to: number): Colouring[] {
    const found: Colouring[] = [];
    let at = 0;
    for (const { text, colourings } of this.#pieces) {
      for (const run of at < to && at + text.length > from ? colourings : []) {
        const moved = { from: at + run.from, to: at + run.to, style: run.style };
        if (moved.from < to && moved.to > from) found.push(moved);
      }
      at += text.length;
    }
    return found;
  }

  clear(offset: number): void {
    const to = this.length;
    this.#pieces = [];
    this.start = this.end = offset;
    this.length = this.lineEnds = 0;
    this.firstLine = offset === 0 ? 1 : undefined;
    this.#tell({ from: 0, to, insert: "" });
  }

  append(piece: Piece): void {
    const last = this.#pieces.at(-1);
    if (!last) this.start = piece.offset;
    this.end = piece.offset + piece.size;
    if (piece.size === 0) return;
    if (last && last.size < SMALL_PIECE) this.#pieces.splice(-1, 1, mergePieces(last, piece));
    else this.#pieces.push(piece);
    const from = this.length;
    this.#count(piece, 1);
    this.#tell({ from, to: from, insert: piece.text });

    while (this.end - this.start > this.maxBytes) {
      const dropped = this.#pieces.shift();
      if (!dropped) break;
      this.start += dropped.size;
      if (this.firstLine) this.firstLine += dropped.lineEnds;
      this.#count(dropped, -1);
      this.#tell({ from: 0, to: dropped.text.length, insert: "" });
    }
  }

  /** `piece` must end where the buffer starts. */
  prepend(piece: Piece): void {
    this.#pieces.unshift(piece);
    this.start = piece.offset;
    if (this.firstLine) this.firstLine -= piece.lineEnds;
    if (this.start === 0) this.firstLine = 1;
    this.#count(piece, 1);
    this.#tell({ from: 0, to: 0, insert: piece.text });

    while (this.end - this.start > this.maxBytes) {
      const dropped = this.#pieces.pop();
      if (!dropped) break;
      const to = this.length;
      this.end -= dropped.size;
      this.#count(dropped, -1);
      this.#tell({ from: this.length, to, insert: "" });
    }
  }

  #count({ text, lineEnds }: Piece, sign: 1 | -1): void {
    this.length += sign * text.length;
    this.lineEnds += sign * lineEnds;
  }

  #tell(edit: Edit): void {
    for (const listener of this.#listeners) listener(edit);
  }
}
