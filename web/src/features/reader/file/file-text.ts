/**
 * A text file on a machine, as a source for a viewer. However large the file is, at most one read's
 * worth of it is in memory.
 */

import { batch, signal } from "@preact/signals";
import { type Bytes, EMPTY, concat } from "../../../protocol/bytes";
import { messageOf } from "../../../protocol/errors";
import * as limits from "../../../protocol/generated/limits";
import type { ClientMessageOf, FileHeader } from "../../../protocol/messages";
import { type ReadQueue, type ReadSink } from "../../../client/files/reads";
import { charsetOf } from "../../../client/files/blobs";
import { TextBuffer } from "../../../ui/viewers/text/buffer";
import { type TextChunk, ChunkDecoder } from "../../../ui/viewers/text/decoder";
import type { Pager, TextSource } from "../../../ui/viewers/text/source";

const PAGE_BYTES = 256 << 10;
/** While reading up to a line nothing is looked at, so the pages can be larger. */
const SEEK_BYTES = 4 << 20;
const CHANGED = "The file has changed since it was opened.";

type Range = Pick<ClientMessageOf<"read">, "offset" | "length" | "follow">;

/** Reads one file, one job at a time: each new job aborts the one before. */
export class FileText implements TextSource, Pager {
  readonly pager: Pager = this;
  readonly buffer = new TextBuffer(limits.TEXT_READ);
  readonly extent = signal({ start: 0, end: 0, size: 0, atEnd: false });
  readonly loading = signal(false);
  readonly following = signal(false);
  readonly seeking = signal(false);
  readonly wasReset = signal(false);
  readonly failure = signal<string | undefined>(undefined);
  openAt: TextSource["openAt"];

  #charset = "utf-8";
  #size = 0;
  /** The offset at which the file was seen to end. */
  #eof?: number;
  #job = new AbortController();

  constructor(
    private readonly reads: ReadQueue,
    private readonly path: string,
    /** Called whenever the text is loaded anew. */
    private readonly onOpened: (head: FileHeader) => void,
  ) {}

  /**
   * Loads the start of the file, or with `preferEnd` its end if it is too large to hold. Rejects if
   * the read is refused. If the file is not text, its bytes go to `nonText`.
   */
  async open(preferEnd: boolean, nonText: ReadSink): Promise<void> {
    const tail = { offset: -PAGE_BYTES };
    this.openAt = undefined;
    const abort = this.#begin();
    try {
      if (preferEnd && this.reads.isCached(this.#request(tail))) {
        return await this.#stream(tail, abort, true, nonText);
      }
      const fromStart = new AbortController();
      const onTooLarge = (): void => fromStart.abort();
      abort.addEventListener("abort", onTooLarge);
      const fromTop = this.#stream(
        {},
        fromStart.signal,
        true,
        nonText,
        preferEnd ? onTooLarge : undefined,
      );
      await fromTop.catch((error: unknown) => {
        if (!fromStart.signal.aborted) throw error;
        return this.#stream(tail, abort, true, nonText);
      });
    } finally {
      this.#finish(abort);
    }
  }

  stop(): void {
    this.#job.abort();
    this.#idle();
  }

  toStart(): Promise<void> {
    return this.#run((abort) => this.#stream({ length: PAGE_BYTES }, abort, true));
  }

  toEnd(): Promise<void> {
    return this.#run((abort) => this.#stream({ offset: -PAGE_BYTES }, abort, true));
  }

  follow(): Promise<void> {
    return this.#run((abort) => {
      batch(() => ([this.following.value, this.loading.value] = [true, false]));
      return this.#stream({ offset: -PAGE_BYTES, follow: true }, abort, true);
    });
  }

  pageForward(): Promise<void> {
    return this.#run((abort) => this.#extend(PAGE_BYTES, abort));
  }

  pageBack(): Promise<void> {
    return this.#run(async (abort) => {
      const offset = Math.max(0, this.buffer.start - PAGE_BYTES);
      const length = this.buffer.start - offset;
      let chunks: Bytes[] = [];
      const sink: ReadSink = { start: () => (chunks = []), data: (bytes) => chunks.push(bytes) };
      const eof = await this.reads.read(this.#request({ offset, length }), sink, abort);
      if (eof.bytes !== length) throw new Error(CHANGED);
      this.buffer.prepend(
        new ChunkDecoder(this.#charset, offset, false).push(concat(chunks), true),
      );
      this.#publish();
    });
  }

  readToLine(line: number): Promise<void> {
    return this.#run(async (abort) => {
      const { buffer } = this;
      this.seeking.value = true;
      if ((buffer.firstLine ?? Infinity) > line) {
        await this.#stream({ length: PAGE_BYTES }, abort, true);
      }
      while (!this.hasLine(line) && buffer.end !== this.#eof) await this.#extend(SEEK_BYTES, abort);
    });
  }

  hasLine(line: number): boolean {
    const { firstLine, lineEnds, end } = this.buffer;
    return !!firstLine && firstLine <= line && (line < firstLine + lineEnds || end === this.#eof);
  }

  #extend(length: number, abort: AbortSignal): Promise<void> {
    return this.#stream({ offset: this.buffer.end, length }, abort, false);
  }

  /** With `replace`, the bytes replace the buffer. Otherwise they must go on from its end. */
  async #stream(
    range: Range,
    abort: AbortSignal,
    replace: boolean,
    nonText?: ReadSink,
    onTooLarge?: () => void,
  ) {
    let decoder: ChunkDecoder | undefined;
    let start: number | undefined;
    let changed = false;
    const sink: ReadSink = {
      start: (head) => {
        decoder = undefined;
        if (head.kind !== "text") return nonText?.start(head);
        if (head.truncated && onTooLarge) return onTooLarge();
        changed = !replace && (start !== undefined || head.offset !== this.buffer.end);
        if (changed) return;
        start = head.offset;
        this.#size = head.size;
        if (replace) this.#replace(head, range);
        decoder = new ChunkDecoder(this.#charset, head.offset, !replace);
      },
      data: (bytes) => (decoder ? this.#append(decoder.push(bytes)) : nonText?.data(bytes)),
      reset: () => {
        decoder = new ChunkDecoder(this.#charset, 0, true);
        this.#size = 0;
        this.buffer.clear(0);
        this.wasReset.value = true;
        this.#publish();
      },
    };
    try {
      const { bytes, truncated } = await this.reads.read(this.#request(range), sink, abort);
      if (changed) throw new Error(CHANGED);
      const cut = truncated || (bytes === range.length && (start ?? 0) + bytes !== this.#size);
      if (!decoder || cut) return;
      this.#eof = (start ?? 0) + bytes;
      this.#append(decoder.push(EMPTY, true));
    } catch (error) {
      // Text that has begun to show stays, under a banner.
      if (abort.aborted || !decoder || !nonText) throw error;
      this.failure.value = messageOf(error);
    }
  }

  #replace(head: FileHeader, { offset, length }: Range): void {
    this.#charset = charsetOf(head);
    this.#eof = undefined;
    this.openAt = offset ? "end" : length ? "start" : "as before";
    this.buffer.clear(head.offset);
    this.#publish();
    this.onOpened(head);
  }

  #append(chunk: TextChunk): void {
    this.buffer.append(chunk);
    this.#publish();
  }

  #publish(): void {
    const { start, end } = this.buffer;
    const atEnd = end === this.#eof || this.following.peek();
    this.extent.value = { start, end, size: Math.max(this.#size, end), atEnd };
  }

  #request(range: Range): ClientMessageOf<"read"> {
    return { type: "read", path: this.path, ...range };
  }

  async #run(job: (abort: AbortSignal) => Promise<void>): Promise<void> {
    const abort = this.#begin();
    try {
      await job(abort);
    } catch (error) {
      if (!abort.aborted) this.failure.value = messageOf(error);
    }
    this.#finish(abort);
  }

  #begin(): AbortSignal {
    this.#job.abort();
    this.#job = new AbortController();
    batch(() => {
      this.loading.value = true;
      this.following.value = this.seeking.value = this.wasReset.value = false;
      this.failure.value = undefined;
    });
    return this.#job.signal;
  }

  #finish(abort: AbortSignal): void {
    if (!abort.aborted) this.#idle();
  }

  #idle(): void {
    batch(() => (this.loading.value = this.following.value = this.seeking.value = false));
  }
}
