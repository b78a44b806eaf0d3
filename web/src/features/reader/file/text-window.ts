/** The window of a file's text that is in memory, and what is known of the file around it. */

import { signal } from "@preact/signals";
import type { Bytes } from "../../../protocol/bytes";
import * as limits from "../../../protocol/generated/limits";
import { TextBuffer, isCounted } from "../../../ui/viewers/text/buffer";
import {
  type Boundary,
  ChunkDecoder,
  type Decoding,
  type TextChunk,
} from "../../../ui/viewers/text/decoder";
import type { Place, TextSource } from "../../../ui/viewers/text/source";

/**
 * Whatever is added to the window is read with this many of the window's own bytes. If they differ,
 * it is from another file. An etag can't tell that, since a file that only grows gets a new one too.
 */
export const OVERLAP = 1024;

/** Holds the text. It reads nothing itself. */
export class TextWindow {
  readonly buffer = new TextBuffer(limits.TEXT_READ);
  readonly extent = signal({ start: 0, end: 0, size: 0, atEnd: false });
  openAt: TextSource["openAt"];
  decoding: Decoding = { charset: "utf-8" };
  size = 0;
  /** The offset at which the file was seen to end. */
  eof?: number;

  /** A decoder for the bytes from `offset` on. */
  decoderAt(offset: number, boundary: Boundary): ChunkDecoder {
    return new ChunkDecoder(this.decoding, offset, boundary);
  }

  /** Empties the window, for the bytes from `offset` on of a file of `size` bytes. */
  clear({ offset, size }: { offset: number; size: number }, openAt: TextSource["openAt"]): void {
    [this.size, this.eof, this.openAt] = [size, undefined, openAt];
    this.buffer.clear(offset);
    this.publish();
  }

  /** As `clear`, but the text stays above a divider that says `note`. */
  divide({ offset, size }: { offset: number; size: number }, note: string): void {
    [this.size, this.eof] = [size, undefined];
    this.buffer.divide(note, offset);
    this.publish();
  }

  /** With `isLast`, the file ends after this chunk. */
  append(chunk: TextChunk, isLast = false): void {
    this.buffer.append(chunk);
    if (isLast) this.eof = this.buffer.end;
    this.publish();
  }

  /** Tells the viewers that the buffer has changed. */
  publish(): void {
    const { start, end } = this.buffer;
    this.extent.value = { start, end, size: Math.max(this.size, end), atEnd: end === this.eof };
  }

  /** Where in the buffer `place` begins, if it is there. */
  startOf({ line, offset }: Place): number | undefined {
    const range = this.buffer.rangeOf(line);
    if (!range || offset === undefined) return range?.hasStart ? range.from : undefined;
    const { chunk, at = 0 } = this.buffer.chunkAt(offset) ?? {};
    if (!chunk || chunk.offset === offset) return chunk && at;
    const before = chunk.bytes.subarray(0, offset - chunk.offset);
    return at + this.decoderAt(chunk.offset, "chunk").push(before, true).text.length;
  }

  /** Whether all of `place` is in the buffer, or the file ends before it. */
  holds(place: Place): boolean {
    const { firstLine, end } = this.buffer;
    const range = this.buffer.rangeOf(place.line);
    if (!range) return isCounted(firstLine) && place.line > firstLine && end === this.eof;
    const from = this.startOf(place);
    if (from === undefined) return false;
    return range.hasEnd || end === this.eof || range.to - from >= place.length;
  }
}

/** Whether two reads gave the same bytes. */
export function areSame(one: Bytes, other: Bytes): boolean {
  return one.length === other.length && one.every((byte, index) => byte === other[index]);
}
