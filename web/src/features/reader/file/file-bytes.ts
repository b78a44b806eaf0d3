/** Reads the bytes of one file, or those that it unpacks to. */

import { signal } from "@preact/signals";
import type { FileChannel } from "../../../client/files/channel";
import { type ReadSink, readQueueOf } from "../../../client/files/reads";
import { type LinesSink, readLines } from "../../../client/files/search";
import { type Bytes, concat } from "../../../protocol/bytes";
import { hasCode, messageOf } from "../../../protocol/errors";
import type { ClientMessageOf, ReadLines } from "../../../protocol/messages";

/** Which bytes of a file. A negative offset counts from its end. */
export type Range = Pick<ClientMessageOf<"read">, "offset" | "length">;

/** Each method rejects if its read is refused, fails or is aborted. */
export class FileBytes {
  /** Why only a part of a gzipped file can be unpacked. That part is then taken for the file. */
  readonly shortfall = signal<string | undefined>(undefined);
  gunzip?: boolean;
  /** The file is read whatever it holds. */
  raw?: boolean;

  constructor(
    private readonly files: FileChannel,
    private readonly path: string,
  ) {}

  /** Whether `range` was read before, and may be answered from memory. */
  isCached(range: Range): boolean {
    return readQueueOf(this.files).isCached(this.#request(range));
  }

  /** Streams `range` into `sink`, and gives whether the file ends there. */
  async read(range: Range, sink: ReadSink, abort: AbortSignal): Promise<boolean> {
    let [left, received] = [Infinity, 0];
    const counting: ReadSink = {
      start(head) {
        [left, received] = [head.size - head.offset, 0];
        sink.start(head);
      },
      data(bytes) {
        received += bytes.length;
        sink.data(bytes);
      },
    };
    const eof = await readQueueOf(this.files)
      .read(this.#request(range), counting, abort)
      .catch((error: unknown) => this.#noteShortfall(error, received === left));
    // A file in /proc has more than its size says.
    return !eof?.truncated && (received !== range.length || received === left);
  }

  /** The bytes `from..to`, as far as the file has them, and its size now. */
  async fetch(from: number, to: number, abort: AbortSignal): Promise<Fetched> {
    let [chunks, size]: [Bytes[], number] = [[], 0];
    const sink: ReadSink = {
      start: (head) => void ([chunks, size] = [[], head.size]),
      data: (bytes) => chunks.push(bytes),
    };
    const isLast = await this.read({ offset: from, length: to - from }, sink, abort);
    return { bytes: concat(chunks), size, isLast };
  }

  /** As `read`, for the text around a place whose line the daemon counts. */
  async readLines(
    place: Omit<ReadLines, "path">,
    sink: LinesSink,
    abort: AbortSignal,
  ): Promise<boolean> {
    let left = Infinity;
    const counting: LinesSink = {
      progress: (bytes, size) => sink.progress(bytes, size),
      counted(count) {
        left = count.file.size - count.file.offset;
        sink.counted(count);
      },
      data(bytes) {
        left -= bytes.length;
        sink.data(bytes);
      },
    };
    const request = { type: "readLines", path: this.path, gunzip: this.gunzip, ...place } as const;
    await readLines(this.files, request, counting, abort).catch((error: unknown) =>
      this.#noteShortfall(error, left === 0),
    );
    return left === 0;
  }

  #request(range: Range): ClientMessageOf<"read"> {
    return { type: "read", path: this.path, gunzip: this.gunzip, raw: this.raw, ...range };
  }

  /** A gzipped file that is damaged or too large ends with an error. Throws any other error. */
  #noteShortfall(error: unknown, isAtEnd: boolean): undefined {
    if (!this.gunzip || !isAtEnd || !hasCode(error, "failed")) throw error;
    this.shortfall.value = messageOf(error);
  }
}

interface Fetched {
  bytes: Bytes;
  size: number;
  /** The file ends after these bytes. */
  isLast: boolean;
}
