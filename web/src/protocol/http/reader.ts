/** Reads lines and counted bytes from a connection, however its data is cut into pieces. */

import { type Bytes, EMPTY, concat } from "../bytes";

/** Gives the next piece of data, or undefined at the end. */
export type ByteSource = () => Promise<Bytes | undefined>;

/** The server broke the protocol, or one of our limits. The message is a sentence for a person. */
export class HttpError extends Error {}

/** The error for a connection that ends where more data is due. */
export const cutShort = (): HttpError =>
  new HttpError("The server closed the connection before its answer was complete.");

/** Takes from its source only as much as its caller has asked for. */
export class ByteReader {
  #buffered = EMPTY;

  constructor(private readonly source: ByteSource) {}

  /** Between 1 and `most` bytes, or undefined at the end. */
  async some(most = Infinity): Promise<Bytes | undefined> {
    const taken = (await this.peek())?.subarray(0, most);
    if (taken) this.#buffered = this.#buffered.subarray(taken.length);
    return taken;
  }

  /** The next bytes, which stay unread. Undefined at the end. */
  async peek(): Promise<Bytes | undefined> {
    while (this.#buffered.length === 0) {
      const more = await this.source();
      if (!more) return undefined;
      this.#buffered = more;
    }
    return this.#buffered;
  }

  /** Exactly `count` bytes, in a buffer of their own. */
  async exactly(count: number): Promise<Bytes> {
    const bytes = new Uint8Array(count);
    for (let filled = 0; filled < count;) {
      const part = await this.some(count - filled);
      if (!part) throw cutShort();
      bytes.set(part, filled);
      filled += part.length;
    }
    return bytes;
  }

  /** One line without its end, with a character for each byte. Undefined if it exceeds `most` bytes. */
  async line(most: number): Promise<string | undefined> {
    const parts: Bytes[] = [];
    for (let length = 0, end = -1; end < 0;) {
      const next = await this.peek();
      if (!next) throw cutShort();
      end = next.indexOf(10);
      const part = end < 0 ? next : next.subarray(0, end + 1);
      if ((length += part.length) > most) return undefined;
      parts.push(part);
      this.#buffered = next.subarray(part.length);
    }
    return toLatin1(concat(parts)).replace(/\r?\n$/, "");
  }
}

/** A character for each byte. `TextDecoder` has no such encoding: its "latin1" is Windows-1252. */
export const toLatin1 = (bytes: Bytes): string =>
  Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
