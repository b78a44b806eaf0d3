/** Splitting messages into records that fit a Noise message, and joining them again. */

import { type Bytes, concat } from "./bytes";
import { Disconnected } from "./errors";
import { RECORD_FLAGS, RECORD_PAYLOAD } from "./generated/constants";
import * as limits from "./generated/limits";

const {
  binary: BINARY,
  more: MORE,
  deflated: DEFLATED,
  zstd: ZSTD,
  zstdReset: RESET,
} = RECORD_FLAGS;
const OVER_LIMIT = `over ${limits.MESSAGE >> 20} MiB`;

/** A whole message: a binary frame if `binary`, and otherwise JSON. */
export interface Joined {
  binary: boolean;
  bytes: Bytes;
}

/**
 * Begins a zstd stream. The decoder gives what a message decodes to, cut off just past the limit on
 * messages, or nothing if the stream is broken.
 */
export type BeginZstd = () => Promise<ZstdDecoder>;
type ZstdDecoder = (compressed: Bytes) => Bytes | undefined;

/** Cuts a message into records, each a byte of flags and a part of it. The app never deflates. */
export function split({ binary, bytes }: Joined): Bytes[] {
  const records: Bytes[] = [];
  let start = 0;
  do {
    const end = start + RECORD_PAYLOAD;
    const flags = (binary ? BINARY : 0) | (end < bytes.length ? MORE : 0);
    records.push(concat([[flags], bytes.subarray(start, end)]));
    start = end;
  } while (start < bytes.length);
  return records;
}

/** Collects a channel's records into messages, and decompresses those that are compressed. */
export class Joiner {
  #parts: Bytes[] = [];
  #length = 0;
  #kind?: number;
  #zstd?: ZstdDecoder;

  /** Without `beginZstd`, the flags of a zstd stream are unknown ones. */
  constructor(private readonly beginZstd?: BeginZstd) {}

  /** Gives the message that this record completes, if any. Rejects if the channel must close. */
  async push(record: Bytes): Promise<Joined | undefined> {
    const [flags] = record;
    if (flags === undefined) throw garbled("a record without flags");
    if (this.beginZstd && flags === RESET && record.length === 1 && this.#kind === undefined) {
      return (this.#zstd = undefined);
    }
    const known = this.beginZstd ? [0, DEFLATED, ZSTD, ZSTD | RESET] : [0, DEFLATED];
    if (!known.includes(flags & ~(BINARY | MORE))) throw garbled("an unknown record flag");
    const kind = flags & ~MORE;
    if ((this.#kind ??= kind) !== kind) throw garbled("records of one message that disagree");
    this.#length += record.length - 1;
    if (this.#length > limits.MESSAGE) throw garbled(`a message ${OVER_LIMIT}`);
    if (record.length > 1) this.#parts.push(record.subarray(1));
    if (flags & MORE) return undefined;

    const bytes = concat(this.#parts.splice(0));
    this.#length = 0;
    this.#kind = undefined;
    const binary = Boolean(kind & BINARY);
    if (kind & ZSTD) return { binary, bytes: await this.#decodeZstd(kind, bytes) };
    return { binary, bytes: kind & DEFLATED ? await inflate(bytes) : bytes };
  }

  async #decodeZstd(kind: number, compressed: Bytes): Promise<Bytes> {
    if (kind & RESET) {
      if (!hasZstdHeader(compressed)) throw garbled("a zstd header that isn't allowed");
      this.#zstd = await this.beginZstd?.();
    }
    const bytes = this.#zstd?.(compressed);
    if (!bytes?.length) throw garbled("broken zstd");
    if (bytes.length > limits.MESSAGE) throw garbled(`a message that decodes to ${OVER_LIMIT}`);
    return bytes;
  }
}

/** zstd's magic number, and a descriptor that says that only the window's size follows. */
const ZSTD_HEADER_START = [0x28, 0xb5, 0x2f, 0xfd, 0];
/** That size has an exponent over 1 KiB in its upper five bits, and eighths in the rest. */
const LARGEST_ZSTD_WINDOW = Math.log2(limits.ZSTD_WINDOW >> 10) << 3;

/** Checked before decoding, since the library takes as much memory as a header asks for. */
function hasZstdHeader(first: Bytes): boolean {
  const window = first[ZSTD_HEADER_START.length] ?? Infinity;
  return ZSTD_HEADER_START.every((byte, at) => first[at] === byte) && window <= LARGEST_ZSTD_WINDOW;
}

/**
 * Input is inflated in steps of this size, so that a small message that expands hugely is stopped
 * early. DEFLATE expands by a factor of about a thousand at most.
 */
const INFLATE_STEP = 16 << 10;

async function inflate(deflated: Bytes): Promise<Bytes> {
  let offset = 0;
  const source = new ReadableStream<BufferSource>({
    pull(stream) {
      if (offset < deflated.length)
        stream.enqueue(deflated.slice(offset, (offset += INFLATE_STEP)));
      else stream.close();
    },
  });
  const reader = source.pipeThrough(new DecompressionStream("deflate-raw")).getReader();
  const parts: Bytes[] = [];
  for (let length = 0; length <= limits.MESSAGE;) {
    const { value } = await reader.read().catch(() => Promise.reject(garbled("broken DEFLATE")));
    if (!value) return concat(parts);
    parts.push(value);
    length += value.length;
  }
  reader.cancel().catch(() => {});
  throw garbled(`a message that inflates to ${OVER_LIMIT}`);
}

function garbled(what: string): Disconnected {
  return new Disconnected("garbled", `the daemon sent ${what}`);
}
