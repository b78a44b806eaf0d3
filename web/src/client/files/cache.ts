/** The latest reads, kept in memory only, so that no file is left on the phone. */

import type { Bytes } from "../../protocol/bytes";
import type { ClientMessageOf, Eof, FileHeader } from "../../protocol/messages";

/** Everything that the daemon sent for one read. */
export interface CachedRead {
  head: FileHeader;
  chunks: Bytes[];
  eof: Eof;
}

/** Larger reads are not cached. */
export const MAX_CACHED_READ_BYTES = 16 << 20;
const MAX_BYTES = 32 << 20;
const MAX_READS = 200;

/** Drops the least recently stored reads when it holds too many, or too many bytes. */
export class ReadCache {
  /** In the order in which they were last stored. */
  readonly #reads = new Map<string, CachedRead>();

  /** The stored read of the same path and range. It may be out of date: check its etag. */
  get(request: ClientMessageOf<"read">): CachedRead | undefined {
    return this.#reads.get(keyOf(request));
  }

  /** Stores a finished read, and drops old ones to make room. */
  put(request: ClientMessageOf<"read">, read: CachedRead): void {
    this.#reads.delete(keyOf(request));
    this.#reads.set(keyOf(request), read);
    let bytes = [...this.#reads.values()].reduce((sum, { eof }) => sum + eof.bytes, 0);
    for (const [key, { eof }] of this.#reads) {
      if (bytes <= MAX_BYTES && this.#reads.size <= MAX_READS) break;
      this.#reads.delete(key);
      bytes -= eof.bytes;
    }
  }
}

function keyOf(request: ClientMessageOf<"read">): string {
  const { path, offset = 0, length, raw = false, gunzip = false } = request;
  return JSON.stringify([path, offset, length, raw, gunzip]);
}
