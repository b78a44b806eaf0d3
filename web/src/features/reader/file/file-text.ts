/** Moves a buffer of bounded size over a text file of any size. */

import { batch, signal } from "@preact/signals";
import { type Bytes, EMPTY, concat } from "../../../protocol/bytes";
import { messageOf } from "../../../protocol/errors";
import type { FileHead, ReadRequest } from "../../../client/files/messages";
import { type Reads, type Sink, TEXT_CAP } from "../../../client/files/reads";
import { charsetOf } from "../../../client/files/blobs";
import { TextBuffer } from "../../../ui/viewers/text/buffer";
import { type Piece, PieceDecoder } from "../../../ui/viewers/text/decoder";

export const PAGE_BYTES = 256 << 10;
/** On the way to a line there is nothing to look at, so fewer and larger pages do. */
const STRIDE_BYTES = 4 << 20;
const CHANGED = "The file has changed since it was opened.";

type Range = Pick<ReadRequest, "offset" | "length" | "follow">;

export class TextWindow {
  readonly buffer = new TextBuffer(TEXT_CAP);
  /** What the buffer holds, for those who draw. It is replaced whenever that changes. */
  readonly extent = signal({ start: 0, end: 0, size: 0, atEnd: false });
  readonly busy = signal(false);
  readonly following = signal(false);
  /** Lines are being counted on the way to one. */
  readonly seeking = signal(false);
  /** The followed file was truncated or replaced. */
  readonly wasReset = signal(false);
  /** Why the text stops short. */
  readonly failure = signal<string | undefined>(undefined);
  /** Where to look in the text that was last loaded anew. Unset while there is no text. */
  arrival?: "start" | "end" | "as before";

  #charset = "utf-8";
  #size = 0;
  /** The offset at which the file was seen to end. */
  #eof?: number;
  #job = new AbortController();

  constructor(
    private readonly reads: Reads,
    private readonly path: string,
    /** Called whenever the text is loaded anew. */
    private readonly onOpened: (head: FileHead) => void,
  ) {}

  /** Rejects if the read is refused. What turns out to be no text goes to `other`. */
  async open(preferEnd: boolean, other: Sink): Promise<void> {
    const tail = { offset: -PAGE_BYTES };
    this.arrival = undefined;
    const abort = this.#begin();
    try {
      if (preferEnd && this.reads.remembers(this.#request(tail))) {
        return await this.#stream(tail, abort, true, other);
      }
      const fromStart = new AbortController();
      const giveUp = (): void => fromStart.abort();
      abort.addEventListener("abort", giveUp);
      const whole = this.#stream({}, fromStart.signal, true, other, preferEnd ? giveUp : undefined);
      await whole.catch((error: unknown) => {
        if (!fromStart.signal.aborted) throw error;
        return this.#stream(tail, abort, true, other);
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
      batch(() => ([this.following.value, this.busy.value] = [true, false]));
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
      const sink: Sink = { start: () => (chunks = []), data: (bytes) => chunks.push(bytes) };
      const eof = await this.reads.read(this.#request({ offset, length }), sink, abort);
      if (eof.bytes !== length) throw new Error(CHANGED);
      this.buffer.prepend(
        new PieceDecoder(this.#charset, offset, false).push(concat(chunks), true),
      );
      this.#publish();
    });
  }

  /** Reads on until the buffer holds `line`, or the end. Only counting tells where a line is. */
  reach(line: number): Promise<void> {
    return this.#run(async (abort) => {
      const { buffer } = this;
      this.seeking.value = true;
      if ((buffer.firstLine ?? Infinity) > line) {
        await this.#stream({ length: PAGE_BYTES }, abort, true);
      }
      while (!this.holds(line) && buffer.end !== this.#eof) await this.#extend(STRIDE_BYTES, abort);
    });
  }

  /** Whether all of `line` is in the buffer. */
  holds(line: number): boolean {
    const { firstLine, lineEnds, end } = this.buffer;
    return !!firstLine && firstLine <= line && (line < firstLine + lineEnds || end === this.#eof);
  }

  #extend(length: number, abort: AbortSignal): Promise<void> {
    return this.#stream({ offset: this.buffer.end, length }, abort, false);
  }

  /** With `anew`, the bytes replace the buffer. Otherwise they must go on from its end. */
  async #stream(
    range: Range,
    abort: AbortSignal,
    anew: boolean,
    other?: Sink,
    giveUp?: () => void,
  ) {
    let decoder: PieceDecoder | undefined;
    let start: number | undefined;
    let moved = false;
    const sink: Sink = {
      start: (head) => {
        decoder = undefined;
        if (head.kind !== "text") return other?.start(head);
        if (head.truncated && giveUp) return giveUp();
        moved = !anew && (start !== undefined || head.offset !== this.buffer.end);
        if (moved) return;
        start = head.offset;
        this.#size = head.size;
        if (anew) this.#replace(head, range);
        decoder = new PieceDecoder(this.#charset, head.offset, !anew);
      },
      data: (bytes) => (decoder ? this.#append(decoder.push(bytes)) : other?.data(bytes)),
      reset: () => {
        decoder = new PieceDecoder(this.#charset, 0, true);
        this.#size = 0;
        this.buffer.clear(0);
        this.wasReset.value = true;
        this.#publish();
      },
    };
    try {
      const { bytes, truncated } = await this.reads.read(this.#request(range), sink, abort);
      if (moved) throw new Error(CHANGED);
      const cut = truncated || (bytes === range.length && (start ?? 0) + bytes !== this.#size);
      if (!decoder || cut) return;
      this.#eof = (start ?? 0) + bytes;
      this.#append(decoder.push(EMPTY, true));
    } catch (error) {
      // Text that has begun to show stays, under a notice.
      if (abort.aborted || !decoder || !other) throw error;
      this.failure.value = messageOf(error);
    }
  }

  #replace(head: FileHead, { offset, length }: Range): void {
    this.#charset = charsetOf(head);
    this.#eof = undefined;
    this.arrival = offset ? "end" : length ? "start" : "as before";
    this.buffer.clear(head.offset);
    this.#publish();
    this.onOpened(head);
  }

  #append(piece: Piece): void {
    this.buffer.append(piece);
    this.#publish();
  }

  #publish(): void {
    const { start, end } = this.buffer;
    const atEnd = end === this.#eof || this.following.peek();
    this.extent.value = { start, end, size: Math.max(this.#size, end), atEnd };
  }

  #request(range: Range): ReadRequest {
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
      this.busy.value = true;
      this.following.value = this.seeking.value = this.wasReset.value = false;
      this.failure.value = undefined;
    });
    return this.#job.signal;
  }

  #finish(abort: AbortSignal): void {
    if (!abort.aborted) this.#idle();
  }

  #idle(): void {
    batch(() => (this.busy.value = this.following.value = this.seeking.value = false));
  }
}
