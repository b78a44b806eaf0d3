/**
 * Repeats: while someone types, each small write is followed by a second packet, so that a lost one
 * doesn't wait for a timer. spec/relay.md has the rules.
 */

import { type Bytes, EMPTY, concat } from "./bytes";
import { REPEATS } from "./generated/constants";

const HEADER = 8;

/** Bytes of a stream, and how many come before them. */
export interface Repeat {
  offset: number;
  bytes: Bytes;
}

/** A repeat as a datagram. */
export function encodeRepeat({ offset, bytes }: Repeat): Bytes {
  const datagram = concat([new Uint8Array(HEADER), bytes]);
  new DataView(datagram.buffer).setBigUint64(0, BigInt(offset));
  return datagram;
}

/** Undefined for a datagram that is no repeat. */
export function decodeRepeat(datagram: Bytes): Repeat | undefined {
  if (datagram.length <= HEADER || datagram.length > HEADER + REPEATS.bytes) return undefined;
  const offset = Number(new DataView(datagram.buffer, datagram.byteOffset).getBigUint64(0));
  return { offset, bytes: datagram.subarray(HEADER) };
}

/** Watches a stream's writes, and gives `send` the repeats that are due. */
export class Repeater {
  #written = 0;
  #hurriedUntil = -Infinity;
  /** The writes that will share the next repeat, as long as they fit in one. */
  #burst?: { offset: number; parts: Bytes[] };

  constructor(private readonly send: (repeat: Repeat) => void) {}

  /** Notes that someone is typing, so that the writes from now on are repeated for a while. */
  hurry(): void {
    this.#hurriedUntil = performance.now() + REPEATS.hurryMs;
  }

  /** Notes the next bytes of the stream. */
  onWritten(bytes: Bytes): void {
    if (!this.#burst && performance.now() < this.#hurriedUntil) {
      const { offset, parts } = (this.#burst = { offset: this.#written, parts: [] });
      setTimeout(() => {
        this.#burst = undefined;
        if (this.#written - offset <= REPEATS.bytes) this.send({ offset, bytes: concat(parts) });
      }, REPEATS.delayMs);
    }
    this.#burst?.parts.push(bytes);
    this.#written += bytes.length;
  }
}

/** Joins a stream and its repeats. Each method gives the bytes that it makes new, in order. */
export class Merger {
  #streamed = 0;
  #given = 0;
  /** Repeats that wait for bytes before them, the nearest first. */
  #ahead: Repeat[] = [];

  /** Takes the next bytes of the stream itself. */
  onStreamed(bytes: Bytes): Bytes[] {
    const offset = this.#streamed;
    this.#streamed += bytes.length;
    return this.onRepeat({ offset, bytes });
  }

  /** Takes a repeat. When too many wait, the farthest is dropped: the stream brings its bytes. */
  onRepeat(repeat: Repeat): Bytes[] {
    const pieces = [repeat, ...this.#ahead].sort((a, b) => a.offset - b.offset);
    const fresh = pieces.map(({ offset, bytes }) => {
      const unseen = offset <= this.#given ? bytes.subarray(this.#given - offset) : EMPTY;
      this.#given += unseen.length;
      return unseen;
    });
    this.#ahead = pieces.filter(({ offset }) => offset > this.#given).slice(0, REPEATS.ahead);
    return fresh.filter(({ length }) => length > 0);
  }
}
