/** Splitting messages into records that fit a Noise message, and joining them again. */

import { type Bytes, concat } from "./bytes";
import { Disconnected } from "./errors";
import { RECORD_FLAGS, RECORD_PAYLOAD } from "./generated/constants";
import * as limits from "./generated/limits";

const { binary: BINARY, more: MORE, deflated: DEFLATED } = RECORD_FLAGS;
const OVER_LIMIT = `over ${limits.MESSAGE >> 20} MiB`;

/** A whole message: a binary frame if `binary`, and otherwise JSON. */
export interface Joined {
  binary: boolean;
  bytes: Bytes;
}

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

/** Collects a channel's records into messages, and inflates those that are deflated. */
export class Joiner {
  #parts: Bytes[] = [];
  #length = 0;
  #kind?: number;

  /** Gives the message that this record completes, if any. Rejects if the channel must close. */
  async push(record: Bytes): Promise<Joined | undefined> {
    const [flags] = record;
    if (flags === undefined) throw garbled("a record without flags");
    if (flags & ~(BINARY | MORE | DEFLATED)) throw garbled("an unknown record flag");
    const kind = flags & ~MORE;
    if ((this.#kind ??= kind) !== kind) throw garbled("records of one message that disagree");
    this.#length += record.length - 1;
    if (this.#length > limits.MESSAGE) throw garbled(`a message ${OVER_LIMIT}`);
    if (record.length > 1) this.#parts.push(record.subarray(1));
    if (flags & MORE) return undefined;

    const bytes = concat(this.#parts.splice(0));
    this.#length = 0;
    this.#kind = undefined;
    return {
      binary: Boolean(kind & BINARY),
      bytes: kind & DEFLATED ? await inflate(bytes) : bytes,
    };
  }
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
