/** Frames on a byte stream, each behind its length, and the relay's reasons for ending a channel. */

import type { Bytes } from "./bytes";
import { type Cause, Disconnected } from "./errors";

const MAX_FRAME = 1 << 20;
/** A length from here up is a close code instead. */
const CLOSE = 0xffff0000;
const CLOSE_CODES: Record<number, Cause> = {
  1001: "relayDown",
  4404: "machineOffline",
  4429: "busy",
};

export const causeOfClose = (code: number): Cause => CLOSE_CODES[code] ?? "dropped";

export function withLength(frame: Bytes): Bytes {
  const whole = new Uint8Array(4 + frame.length);
  new DataView(whole.buffer).setUint32(0, frame.length);
  whole.set(frame, 4);
  return whole;
}

export class FrameSplitter {
  #pieces: Bytes[] = [];
  #buffered = 0;
  #length: number | undefined;

  push(piece: Bytes): void {
    this.#pieces.push(piece);
    this.#buffered += piece.length;
  }

  /** The next frame, if all of it has arrived. Throws `Disconnected` where the channel ends. */
  next(): Bytes | undefined {
    if (this.#length === undefined) {
      const word = this.#take(4);
      if (!word) return undefined;
      this.#length = new DataView(word.buffer).getUint32(0);
    }
    if (this.#length >= CLOSE) throw new Disconnected(causeOfClose(this.#length - CLOSE));
    if (this.#length > MAX_FRAME) throw new Disconnected("garbled");
    const frame = this.#take(this.#length);
    if (frame) this.#length = undefined;
    return frame;
  }

  #take(count: number): Bytes | undefined {
    if (this.#buffered < count) return undefined;
    const taken = new Uint8Array(count);
    let [filled, used] = [0, 0];
    for (const piece of this.#pieces) {
      const part = piece.subarray(0, count - filled);
      taken.set(part, filled);
      filled += part.length;
      if (part.length < piece.length) {
        this.#pieces[used] = piece.subarray(part.length);
        break;
      }
      used++;
    }
    this.#pieces.splice(0, used);
    this.#buffered -= count;
    return taken;
  }
}
