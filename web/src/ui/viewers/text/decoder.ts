/**
 * Decodes a stream of bytes into chunks of text, each of which knows its bytes in the file. A chunk
 * never ends inside a character, a CRLF or an escape sequence, so any can be dropped and read
 * again.
 */

import { type Bytes, EMPTY, concat } from "../../../protocol/bytes";
import { AnsiParser, type ColourSpan } from "./ansi";

/** The text of `bytes`, which are at `offset` in a file. */
export interface TextChunk {
  offset: number;
  bytes: Bytes;
  /** With "\n" for a CRLF. A carriage return on its own stays. */
  text: string;
  lineEnds: number;
  colours: ColourSpan[];
  /** The chunk is known to begin at the start of a line. */
  startsLine: boolean;
  /** Some bytes are not valid in the charset, and have become U+FFFD. */
  hasInvalid: boolean;
}

/** How bytes become text. */
export interface Decoding {
  charset: string;
  /** Escape sequences stay in the text, and colour nothing. */
  showEscapes?: boolean;
}

/** What is known to begin at an offset: a line, a chunk that was decoded before, or nothing. */
export type Boundary = "line" | "chunk" | "unknown";

const UNFINISHED = /\r$|\x1b(?:\[[0-?]*|\][ -~]*\x1b?|[ -/]*)$/;
/** No more than this is ever held back, or skipped to find the start of a line. */
const SLACK = 4096;
/** In any encoding that `TextDecoder` has. */
const LONGEST_CHARACTER = 4;

/** Decodes consecutive bytes. From an unknown boundary it skips to the start of a line or character. */
export class ChunkDecoder {
  readonly #decoder: TextDecoder;
  readonly #ansi?: AnsiParser;
  /** The bytes of an ASCII character. */
  readonly #unit: number;
  #held = EMPTY;
  #isAligned: boolean;
  #atLineStart: boolean;

  constructor(
    { charset, showEscapes }: Decoding,
    private offset: number,
    boundary: Boundary,
  ) {
    this.#atLineStart = offset === 0 || boundary === "line";
    this.#isAligned = offset === 0 || boundary !== "unknown";
    this.#decoder = new TextDecoder(charset, { ignoreBOM: true });
    this.#ansi = showEscapes ? undefined : new AnsiParser();
    this.#unit = this.#decoder.encoding.startsWith("utf-16") ? 2 : 1;
  }

  /** Decodes what is complete, and holds back the rest. With `last`, nothing is held back. */
  push(received: Bytes, last = false): TextChunk {
    let bytes = this.#held.length > 0 ? concat([this.#held, received]) : received;
    if (!this.#isAligned && bytes.length > 0) bytes = this.#align(bytes);
    let { size, raw } = last
      ? { size: bytes.length, raw: this.#decoder.decode(bytes) }
      : this.#wholeCharacters(bytes);
    const unfinished = last ? 0 : (UNFINISHED.exec(raw.slice(-SLACK))?.[0].length ?? 0);
    size -= unfinished * this.#unit;
    raw = raw.slice(this.offset === 0 && raw.startsWith("\ufeff") ? 1 : 0, raw.length - unfinished);
    raw = raw.replaceAll("\r\n", "\n");

    const { text, colours } = this.#ansi?.read(raw) ?? { text: raw, colours: [] };
    const taken = bytes.subarray(0, size);
    const chunk = {
      offset: this.offset,
      bytes: taken,
      text,
      lineEnds: lineFeedsIn(text).length,
      colours,
      startsLine: this.#atLineStart,
      hasInvalid: raw.includes("\ufffd") && !this.#isValid(taken),
    };
    if (text) this.#atLineStart = text.endsWith("\n");
    this.#held = bytes.subarray(size);
    this.offset += size;
    return chunk;
  }

  /** The bytes from the first start of a line on, or else from the first whole character. */
  #align(bytes: Bytes): Bytes {
    const unit = this.#unit;
    const textAt = (at: number, size: number): string =>
      this.#decoder.decode(bytes.subarray(at, at + size));
    const first = this.offset % unit;
    let skipped = first;
    while (skipped < first + 3 && textAt(skipped, LONGEST_CHARACTER).startsWith("\ufffd")) {
      skipped += unit;
    }
    for (let at = first; at < Math.min(bytes.length, SLACK) && !this.#atLineStart; at += unit) {
      this.#atLineStart = bytes.subarray(at, at + unit).includes(0x0a) && textAt(at, unit) === "\n";
      if (this.#atLineStart) skipped = at + unit;
    }
    skipped = Math.min(skipped, bytes.length);
    this.offset += skipped;
    this.#isAligned = true;
    return bytes.subarray(skipped);
  }

  /** The longest start of `bytes` after which the decoder is not waiting for more. */
  #wholeCharacters(bytes: Bytes): { size: number; raw: string } {
    for (let size = bytes.length; size > Math.max(0, bytes.length - LONGEST_CHARACTER); size--) {
      const raw = this.#decoder.decode(bytes.subarray(0, size), { stream: true });
      if (!this.#decoder.decode()) return { size, raw };
    }
    const size = bytes.length < LONGEST_CHARACTER ? 0 : bytes.length - (bytes.length % this.#unit);
    return { size, raw: this.#decoder.decode(bytes.subarray(0, size)) };
  }

  /** A file may also hold U+FFFD itself. */
  #isValid(bytes: Bytes): boolean {
    try {
      new TextDecoder(this.#decoder.encoding, { fatal: true }).decode(bytes);
      return true;
    } catch {
      return false;
    }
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
    ...first,
    bytes: concat([first.bytes, second.bytes]),
    hasInvalid: first.hasInvalid || second.hasInvalid,
    text: first.text + second.text,
    lineEnds: first.lineEnds + second.lineEnds,
    colours: [...first.colours, ...moved],
  };
}

/** Where each line of `text` ends. */
export function lineFeedsIn(text: string): number[] {
  const found: number[] = [];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) found.push(at);
  return found;
}
