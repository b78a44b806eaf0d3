/**
 * Streams files and diffs from a machine.
 *
 * The daemon limits the open reads of a channel, so further ones wait here. A read that a lost
 * channel cuts off goes on from its offset if the file is still the same, and starts over if not.
 * A file that was read before is requested with its etag, and comes from the cache if the daemon
 * says that it is unchanged.
 */

import type { Bytes } from "../../protocol/bytes";
import * as limits from "../../protocol/generated/limits";
import { MAX_CACHED_READ_BYTES, ReadCache, type CachedRead } from "./cache";
import type { ClientMessageOf, Eof, FileHeader } from "../../protocol/messages";
import { type Receiver, type StreamChannel, readStream } from "../streams";
import { retryWhileLost } from "./retry";
import { Turns } from "./turns";

/** Receives the bytes of one read. */
export interface ReadSink {
  /** Called before any data, and again if the read starts over: discard the earlier data then. */
  start(head: FileHeader): void;
  data(bytes: Bytes): void;
  /** A followed file was truncated or replaced, and goes on from offset 0. */
  reset?(): void;
}

/** The requests that are answered with a file's bytes. */
export type ReadRequest = ClientMessageOf<"read" | "diff" | "readBlob">;

/** What reads need of a `FileChannel`. */
interface ReadChannel extends StreamChannel<ReadRequest, FileHeader> {
  readQueue?: ReadQueue;
}

/** How long a replay from memory may keep the page from drawing. */
const REPLAY_SLICE_MS = 8;

/** The channel's one queue. All reads must share it, since the daemon counts them by channel. */
export function readQueueOf(files: ReadChannel): ReadQueue {
  return (files.readQueue ??= new ReadQueue(files));
}

/** The open and waiting reads of one channel, and their cache. */
export class ReadQueue {
  readonly #cache = new ReadCache();
  readonly #turns = new Turns(limits.READS_PER_CHANNEL);

  constructor(private readonly files: ReadChannel) {}

  /**
   * Streams into `sink` until the read ends. Rejects with a `WireError` if it is refused or fails
   * part-way, and with the signal's reason if it is aborted.
   */
  async read(request: ReadRequest, sink: ReadSink, signal: AbortSignal): Promise<Eof> {
    const cacheable = request.type === "read" && !request.follow && request.length !== 0;
    const cached = cacheable ? this.#cache.get(request) : undefined;
    const progress = new ReadProgress(request, sink, cacheable, cached?.head.etag);
    const eof = await retryWhileLost(async () => {
      for (;;) {
        const ended = await this.#turns.run(() => stream(this.files, progress, signal), signal);
        if (ended) return ended;
      }
    }, signal);

    const entry = cached && progress.unchanged ? cached : progress.toCache(eof);
    if (cacheable && entry) this.#cache.put(request, entry);
    if (cached && progress.unchanged) await replay(cached, sink, signal);
    return entry?.eof ?? { ...eof, bytes: progress.received };
  }

  /** As `read`, but uncached, and a lost channel rejects: the caller knows better how to go on. */
  async readOnce(request: ReadRequest, sink: ReadSink, signal: AbortSignal): Promise<void> {
    const progress = new ReadProgress(request, sink, false);
    await this.#turns.run(() => stream(this.files, progress, signal), signal);
  }

  /** Whether this read was made before, and may be answered from memory. */
  isCached(request: ClientMessageOf<"read">): boolean {
    return this.#cache.get(request) !== undefined;
  }
}

/** How far one read has come, over however many connections. */
class ReadProgress {
  received = 0;
  unchanged = false;
  #head?: FileHeader;
  #chunks?: Bytes[];

  constructor(
    private readonly request: ReadRequest,
    private readonly sink: ReadSink,
    private readonly cacheable: boolean,
    private readonly cachedEtag?: string,
  ) {}

  /** The request for the bytes that are still missing. */
  nextRequest(): ReadRequest {
    const { request } = this;
    if (request.type !== "read") {
      this.#head = undefined;
      return request;
    }
    if (!this.#head) return { ...request, ifNoneMatch: this.cachedEtag };
    const { path, offset, etag, truncated } = this.#head;
    // The cap counts from the offset, so a capped read is resumed with what is left of it.
    const length = request.length ?? (truncated ? limits.TEXT_READ : undefined);
    return {
      ...request,
      path,
      offset: offset + this.received,
      length: length === undefined ? undefined : length - this.received,
      ifRange: etag,
    };
  }

  /** Whether the bytes after this head are of use. If not, the read has to start over. */
  accept(head: FileHeader): boolean {
    const earlier = this.#head;
    if (earlier) {
      const continues =
        head.etag === earlier.etag && head.offset === earlier.offset + this.received;
      if (!continues) this.#head = undefined;
      return continues;
    }
    this.unchanged = head.unchanged ?? false;
    if (this.unchanged) return true;
    this.#head = head;
    this.#chunks = this.cacheable ? [] : undefined;
    this.received = 0;
    this.sink.start(head);
    return true;
  }

  data(bytes: Bytes): void {
    this.received += bytes.length;
    if (this.received > MAX_CACHED_READ_BYTES) this.#chunks = undefined;
    this.#chunks?.push(bytes);
    this.sink.data(bytes);
  }

  reset(): void {
    this.#head = undefined;
    this.sink.reset?.();
  }

  /** The finished read as a cache entry, unless it is not to be cached. */
  toCache(eof: Eof): CachedRead | undefined {
    if (!this.#head || !this.#chunks) return undefined;
    const truncated = eof.truncated || (this.#head.truncated && this.received === limits.TEXT_READ);
    return {
      head: this.#head,
      chunks: this.#chunks,
      eof: { ...eof, bytes: this.received, truncated },
    };
  }
}

/** Runs one request. Gives undefined if it was aborted, or if the read has to start over. */
async function stream(
  files: ReadChannel,
  progress: ReadProgress,
  signal: AbortSignal,
): Promise<Eof | undefined> {
  let startsOver = false;
  const open = (head: FileHeader): Receiver => {
    startsOver = !progress.accept(head);
    if (startsOver) throw new Error("The file has changed.");
    return {
      data: (bytes) => progress.data(bytes),
      message: ({ type }) => type === "reset" && progress.reset(),
    };
  };
  try {
    return await readStream(files, progress.nextRequest(), open, signal);
  } catch (error) {
    if (startsOver || signal.aborted) return undefined;
    throw error;
  }
}

/** Feeds a cached read to `sink`, with pauses in which the page can draw. */
async function replay(
  { head, chunks }: CachedRead,
  sink: ReadSink,
  signal: AbortSignal,
): Promise<void> {
  sink.start(head);
  let pause = 0;
  for (const chunk of chunks) {
    signal.throwIfAborted();
    sink.data(chunk);
    if (performance.now() < pause) continue;
    await new Promise((resolve) => setTimeout(resolve));
    pause = performance.now() + REPLAY_SLICE_MS;
  }
  signal.throwIfAborted();
}
