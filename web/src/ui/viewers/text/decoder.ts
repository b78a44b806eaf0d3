/**
 * Decodes a stream of bytes into chunks of text, each of which knows its bytes in the file. A chunk
 * never ends inside a character, a CRLF or an escape sequence, so any can be dropped and read
 * again.
 */

import { type Bytes, EMPTY, concat } from "../../../protocol/bytes";
import { AnsiParser, type ColourSpan } from "./ansi";

/** The text of `size` bytes from `offset` in a file, without its escape sequences. */
export interface TextChunk {
  offset: number;
  size: number;
  /** With "\n" for every kind of line end. */
  text: string;
  lineEnds: number;
  colours: ColourSpan[];
}

const UNFINISHED = /\r$|\x1b(?:\[[0-?]*|\][ -~]*\x1b?|[ -/]*)$/;
/** No more than this is ever held back, or skipped to find the start of a line. */
const SLACK = 4096;

/** Decodes consecutive bytes. Unless `aligned`, it skips to the start of a line or character. */
export class ChunkDecoder {
  readonly #decoder: TextDecoder;
  readonly #ansi = new AnsiParser();
  /** The bytes in one code unit, and which of them holds an ASCII character. */
  readonly #unit: { size: number; low: number };
  #held = EMPTY;

  constructor(
    charset: string,
    private offset: number,
    /** Whether `offset` is known to be the start of a chunk. */
    private aligned: boolean,
  ) {
    this.aligned ||= offset === 0;
    this.#decoder = new TextDecoder(charset, { ignoreBOM: true });
    const { encoding } = this.#decoder;
    this.#unit = {
      size: encoding.startsWith("utf-16") ? 2 : 1,
      low: Number(encoding === "utf-16be"),
    };
  }

  /** Decodes what is complete, and holds back the rest. With `last`, nothing is held back. */
  push(received: Bytes, last = false): TextChunk {
    let bytes = this.#held.length > 0 ? concat([this.#held, received]) : received;
    if (!this.aligned && bytes.length > 0) {
      const skipped = this.#firstLineStart(bytes);
      bytes = bytes.subarray(skipped);
      this.offset += skipped;
      this.aligned = true;
    }
    let size = last ? bytes.length : this.#wholeCharacters(bytes);
    let raw = this.#decoder.decode(bytes.subarray(0, size));
    const unfinished = last ? 0 : (UNFINISHED.exec(raw.slice(-SLACK))?.[0].length ?? 0);
    size -= unfinished * this.#unit.size;
    raw = raw.slice(this.offset === 0 && raw.startsWith("\ufeff") ? 1 : 0, raw.length - unfinished);

    const { text, colours } = this.#ansi.read(raw.replace(/\r\n?/g, "\n"));
    const chunk = { offset: this.offset, size, text, lineEnds: countLineEnds(text), colours };
    this.#held = bytes.subarray(size);
    this.offset += size;
    return chunk;
  }

  #firstLineStart(bytes: Bytes): number {
    const { size, low } = this.#unit;
    const first = this.offset % size;
    for (let at = first; at < Math.min(bytes.length, SLACK); at += size) {
      if (bytes[at + low] === 0x0a && (size === 1 || bytes[at + 1 - low] === 0)) return at + size;
    }
    let at = first;
    while (at < Math.min(bytes.length, 4) && this.#continues(bytes, at)) at += size;
    return at;
  }

  #wholeCharacters(bytes: Bytes): number {
    const { size, low } = this.#unit;
    const end = bytes.length - (bytes.length % size);
    const { encoding } = this.#decoder;
    if (size === 2) return ((bytes[end - 1 - low] ?? 0) & 0xfc) === 0xd8 ? end - 2 : end;
    if (encoding === "utf-8") {
      let lead = end - 1;
      while (lead > Math.max(0, end - 4) && this.#continues(bytes, lead)) lead--;
      const needed = Math.clz32(~((bytes[lead] ?? 0) << 24));
      return needed <= 4 && lead + needed > end ? lead : end;
    }
    if (/^(?:windows|iso-8859|koi8|ibm)/.test(encoding)) return end;
    // In the East Asian encodings, no byte below the digits is ever part of a longer character.
    const safe = bytes.findLastIndex((byte) => byte < 0x30) + 1;
    return end - safe > SLACK ? end : safe;
  }

  /** Whether the unit at `at` is the later part of a Unicode character. */
  #continues(bytes: Bytes, at: number): boolean {
    const { size, low } = this.#unit;
    if (size === 2) return ((bytes[at + 1 - low] ?? 0) & 0xfc) === 0xdc;
    return this.#decoder.encoding === "utf-8" && ((bytes[at] ?? 0) & 0xc0) === 0x80;
  }
}

/** Joins two consecutive chunks. */
export function mergeChunks(first: TextChunk, second: TextChunk): TextChunk {
  const shift = first.text.length;
  const moved = second.colours.map((run) => ({
    ...run,
    from: run.from + shift,
    to: run.to + shift,
  }));
  return {
    offset: first.offset,
    size: first.size + second.size,
    text: first.text + second.text,
    lineEnds: first.lineEnds + second.lineEnds,
    colours: [...first.colours, ...moved],
  };
}

function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
