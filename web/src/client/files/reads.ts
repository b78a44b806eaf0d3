/** Streams files: two at a time, resumed after a reconnect, and from memory when unchanged. */

import type { Bytes } from "../../protocol/bytes";
import { WireError, lost } from "../../protocol/errors";
import { type Files, persist } from "./requests";
import { LARGEST_RECORDING, ReadCache, type Recording } from "./cache";
import type { DiffRequest, Eof, FileHead, ReadRequest, Reset } from "./messages";

export interface Sink {
  /** Called again if the read has to start over. What came before is then void. */
  start(head: FileHead): void;
  data(bytes: Bytes): void;
  /** A followed file was truncated or replaced, and goes on from offset 0. */
  reset?(): void;
}

type Request = ReadRequest | DiffRequest;

/** Where the daemon stops a read of text. */
export const TEXT_CAP = 8 << 20;
const OPEN_READS = 2;
/** How long a replay from memory may keep the page from drawing. */
const REPLAY_SLICE_MS = 8;

const byChannel = new WeakMap<Files, Reads>();

/** The limit on open reads is the channel's, so all who read through one share this. */
export function readsOf(files: Files): Reads {
  const reads = byChannel.get(files) ?? new Reads(files);
  byChannel.set(files, reads);
  return reads;
}

export class Reads {
  readonly #cache = new ReadCache();
  readonly #waiting: (() => void)[] = [];
  #open = 0;

  constructor(private readonly files: Files) {}

  /** Rejects with a `WireError` for a refusal or a failure part-way, or with the abort's reason. */
  async read(request: Request, sink: Sink, signal: AbortSignal): Promise<Eof> {
    const cacheable = request.type === "read" && !request.follow && request.length !== 0;
    const known = cacheable ? this.#cache.get(request) : undefined;
    const transfer = new Transfer(request, sink, cacheable, known?.head.etag);
    const eof = await persist(async () => {
      for (;;) {
        const ended = await this.#attempt(transfer, signal);
        if (ended) return ended;
      }
    }, signal);
    if (eof.error) throw new WireError("failed", eof.error);

    const recording = known && transfer.unchanged ? known : transfer.recording(eof);
    if (cacheable && recording) this.#cache.put(request, recording);
    if (known && transfer.unchanged) await replay(known, sink, signal);
    return recording?.eof ?? { ...eof, bytes: transfer.received };
  }

  /** Whether this read was made before, and may be answered from memory. */
  remembers(request: ReadRequest): boolean {
    return this.#cache.get(request) !== undefined;
  }

  /** Gives nothing if the file had changed under a resumed read. */
  async #attempt(transfer: Transfer, signal: AbortSignal): Promise<Eof | undefined> {
    if (this.#open < OPEN_READS) this.#open++;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      signal.throwIfAborted();
      return await stream(this.files, transfer, signal);
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#open--;
    }
  }
}

/** How far one read has come, over however many connections. */
class Transfer {
  received = 0;
  unchanged = false;
  #head?: FileHead;
  #chunks?: Bytes[];

  constructor(
    private readonly request: Request,
    private readonly sink: Sink,
    private readonly recorded: boolean,
    private readonly knownEtag?: string,
  ) {}

  nextRequest(): Request {
    const { request } = this;
    if (request.type === "diff") {
      this.#head = undefined;
      return request;
    }
    if (!this.#head) return { ...request, ifNoneMatch: this.knownEtag };
    const { path, offset, etag, truncated } = this.#head;
    // The cap counts from the offset, so a capped read is resumed with what is left of it.
    const length = request.length ?? (truncated ? TEXT_CAP : undefined);
    return {
      ...request,
      path,
      offset: offset + this.received,
      length: length === undefined ? undefined : length - this.received,
      ifRange: etag,
    };
  }

  /** Whether these bytes are wanted. If not, the read must be made anew. */
  accept(head: FileHead): boolean {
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
    this.#chunks = this.recorded ? [] : undefined;
    this.received = 0;
    this.sink.start(head);
    return true;
  }

  data(bytes: Bytes): void {
    this.received += bytes.length;
    if (this.received > LARGEST_RECORDING) this.#chunks = undefined;
    this.#chunks?.push(bytes);
    this.sink.data(bytes);
  }

  reset(): void {
    this.#head = undefined;
    this.sink.reset?.();
  }

  recording(eof: Eof): Recording | undefined {
    if (!this.#head || !this.#chunks) return undefined;
    const truncated = eof.truncated || (this.#head.truncated && this.received === TEXT_CAP);
    return {
      head: this.#head,
      chunks: this.#chunks,
      eof: { ...eof, bytes: this.received, truncated },
    };
  }
}

/** Settles only when the daemon has been told to let go, so that its count of reads is ours. */
function stream(files: Files, transfer: Transfer, signal: AbortSignal): Promise<Eof | undefined> {
  return new Promise((resolve, reject) => {
    const opened = (head: FileHead): void => {
      const finish = (): void => {
        unsubscribe();
        signal.removeEventListener("abort", cancel);
      };
      const cancel = (): void => {
        finish();
        files.send({ type: "cancel", ref: head.ref });
        resolve(undefined);
      };
      const unsubscribe = files.subscribe<Eof | Reset>(head.ref, {
        data: (bytes) => transfer.data(bytes),
        message(message) {
          if (message.type === "reset") return transfer.reset();
          if (message.type !== "eof") return;
          finish();
          resolve(message);
        },
        lost() {
          signal.removeEventListener("abort", cancel);
          reject(lost());
        },
      });
      signal.addEventListener("abort", cancel);
      if (signal.aborted || !transfer.accept(head)) cancel();
    };
    files.request(transfer.nextRequest(), opened).catch(reject);
  });
}

async function replay({ head, chunks }: Recording, sink: Sink, signal: AbortSignal): Promise<void> {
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
