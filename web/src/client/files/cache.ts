/** The latest reads, kept in memory only, so that no file is left on the phone. */

import type { Bytes } from "../../protocol/bytes";
import type { Eof, FileHead, ReadRequest } from "./messages";

export interface Recording {
  head: FileHead;
  chunks: Bytes[];
  eof: Eof;
}

export const LARGEST_RECORDING = 16 << 20;
const MAX_BYTES = 32 << 20;
const MAX_RECORDINGS = 200;

export class ReadCache {
  /** The one that was used last comes last. */
  readonly #recordings = new Map<string, Recording>();

  get(request: ReadRequest): Recording | undefined {
    return this.#recordings.get(keyOf(request));
  }

  put(request: ReadRequest, recording: Recording): void {
    this.#recordings.delete(keyOf(request));
    this.#recordings.set(keyOf(request), recording);
    let bytes = [...this.#recordings.values()].reduce((sum, { eof }) => sum + eof.bytes, 0);
    for (const [key, { eof }] of this.#recordings) {
      if (bytes <= MAX_BYTES && this.#recordings.size <= MAX_RECORDINGS) break;
      this.#recordings.delete(key);
      bytes -= eof.bytes;
    }
  }
}

function keyOf({ path, offset = 0, length, raw = false }: ReadRequest): string {
  return JSON.stringify([path, offset, length, raw]);
}
