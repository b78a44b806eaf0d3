/** Splitting messages into records that fit a Noise message, and joining them again. */

import { type Bytes, concat } from "./bytes";
import { Disconnected } from "./errors";

export const MESSAGE_LIMIT = 1 << 20;
const RECORD_BODY = 65_518;

const BINARY = 0x01;
const MORE = 0x02;
const DEFLATED = 0x04;

export interface Joined {
  binary: boolean;
  bytes: Bytes;
}

export function split({ binary, bytes }: Joined): Bytes[] {
  const records: Bytes[] = [];
  let start = 0;
  do {
    const end = start + RECORD_BODY;
    const flags = (binary ? BINARY : 0) | (end < bytes.length ? MORE : 0);
    records.push(concat([[flags], bytes.subarray(start, end)]));
    start = end;
  } while (start < bytes.length);
  return records;
}

export class Joiner {
  #parts: Bytes[] = [];
  #length = 0;
  #kind?: number;

  /** Gives the message that this record completes, and rejects if the channel must close. */
  async push(record: Bytes): Promise<Joined | undefined> {
    const [flags] = record;
    if (flags === undefined) throw garbled("a record without flags");
    if (flags & ~(BINARY | MORE | DEFLATED)) throw garbled("an unknown record flag");
    const kind = flags & ~MORE;
    if ((this.#kind ??= kind) !== kind) throw garbled("records of one message that disagree");
    this.#length += record.length - 1;
    if (this.#length > MESSAGE_LIMIT) throw garbled("a message over 1 MiB");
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

/** DEFLATE expands a thousandfold at most, so this bounds what is made before the limit is seen. */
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
  for (let length = 0; length <= MESSAGE_LIMIT;) {
    const { value } = await reader.read().catch(() => Promise.reject(garbled("broken DEFLATE")));
    if (!value) return concat(parts);
    parts.push(value);
    length += value.length;
  }
  reader.cancel().catch(() => {});
  throw garbled("a message that inflates to over 1 MiB");
}

function garbled(what: string): Disconnected {
  return new Disconnected("garbled", `the daemon sent ${what}`);
}
