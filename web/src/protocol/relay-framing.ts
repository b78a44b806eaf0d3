/**
 * The relay's framing of a channel: its close codes, and frames on a byte stream.
 *
 * A WebSocket has messages and close codes of its own. A WebTransport stream has neither, so each
 * frame there follows its length in four bytes, and a length from `CLOSE_WORD` up is a close code.
 */

import { type Bytes, toBase64Url } from "./bytes";
import { type Cause, Disconnected } from "./errors";
import { CLOSE_CODES, CLOSE_WORD, FIRST_FRAME_PREFIX } from "./generated/constants";
import * as limits from "./generated/limits";

const CAUSES: Record<number, Cause> = {
  [CLOSE_CODES.Stopping]: "relayDown",
  [CLOSE_CODES.MachineOffline]: "machineOffline",
  [CLOSE_CODES.Busy]: "busy",
};

/** What one of the relay's close codes means. */
export const causeOfClose = (code: number): Cause => CAUSES[code] ?? "dropped";

/** A channel's first frame as a word that may be a WebSocket subprotocol, or a URL's query. */
export const encodeFirstFrame = (frame: Bytes): string => FIRST_FRAME_PREFIX + toBase64Url(frame);

/** A frame as it is written to a byte stream. */
export function withLength(frame: Bytes): Bytes {
  const whole = new Uint8Array(4 + frame.length);
  new DataView(whole.buffer).setUint32(0, frame.length);
  whole.set(frame, 4);
  return whole;
}

/** Reassembles frames from a byte stream, however that was cut into pieces. */
export class FrameSplitter {
  #pieces: Bytes[] = [];
  #buffered = 0;
  #length: number | undefined;

  /** Adds bytes that were read from the stream. */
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
    if (this.#length >= CLOSE_WORD) throw new Disconnected(causeOfClose(this.#length - CLOSE_WORD));
    if (this.#length > limits.FRAME) throw new Disconnected("garbled");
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
