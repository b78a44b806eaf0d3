/**
 * A text file on a machine, as a source for a viewer. However large the file is, at most one read's
 * worth of it is in memory.
 */

import { batch, signal } from "@preact/signals";
import { charsetOf } from "../../../client/files/blobs";
import type { FileChannel } from "../../../client/files/channel";
import { type ReadSink, readQueueOf } from "../../../client/files/reads";
import { type LinesSink, search } from "../../../client/files/search";
import { EMPTY } from "../../../protocol/bytes";
import { messageOf } from "../../../protocol/errors";
import * as limits from "../../../protocol/generated/limits";
import type { FileHeader } from "../../../protocol/messages";
import { isCounted } from "../../../ui/viewers/text/buffer";
import type { Boundary, ChunkDecoder } from "../../../ui/viewers/text/decoder";
import type { Pager, Place, Searcher, TextSource } from "../../../ui/viewers/text/source";
import { FileBytes, type Range } from "./file-bytes";
import { Follower, TAIL_BYTES } from "./follow";
import { LineCounter } from "./line-counter";
import { OVERLAP, TextWindow, areSame } from "./text-window";

/** A machine, as far as its files go. */
export interface FileHost {
  files: FileChannel;
  /** Whether its daemon searches files, counts their lines and unpacks them. */
  canSearch(): boolean;
}

/** How a file is read. */
export interface Reading {
  gunzip?: boolean;
  /** Whatever the file holds, it is read as text. */
  asText?: boolean;
  /** By default, the one that the daemon names. */
  charset?: string;
  showEscapes?: boolean;
}

/** Where a file opens. Only text that is too large to hold opens at its "end". */
export type Opening = "start" | "end" | { line: number };

/** A few screens around a line. More follows as the user scrolls, in pages that grow. */
const AROUND_LINE = { before: 12 << 10, length: 16 << 10 };
const PAGE_BYTES = { least: 32 << 10, most: 256 << 10 };
/** While reading up to a place nothing is looked at, so the pages can be larger. */
const SEEK_BYTES = limits.SEARCH_PIECE;
const CHANGED = "The file has changed since it was opened.";

type Mode = "loading" | "seeking" | "following" | "idle";

/** Reads one file, one job at a time: each new job aborts the one before. */
export class FileText implements TextSource, Pager {
  readonly #window = new TextWindow();
  readonly #bytes: FileBytes;
  readonly #counter: LineCounter;
  readonly pager: Pager = this;
  readonly buffer = this.#window.buffer;
  readonly extent = this.#window.extent;
  readonly loading = signal(false);
  readonly following = signal(false);
  readonly seeking = signal(false);
  readonly counted: Pager["counted"];
  readonly loads = signal(0);
  readonly failure = signal<string | undefined>(undefined);
  readonly outdated = signal<"changed" | "gone" | undefined>(undefined);
  /** Why only a part of a gzipped file can be unpacked. */
  readonly shortfall: FileBytes["shortfall"];
  #reading: Reading = {};
  #job = new AbortController();
  /** No text has been shown since `open`. */
  #isOpening = false;

  constructor(
    private readonly host: FileHost,
    private readonly path: string,
    /** Called whenever the text is loaded anew. */
    private readonly onOpened: (head: FileHeader) => void,
  ) {
    this.#bytes = new FileBytes(host.files, path);
    this.shortfall = this.#bytes.shortfall;
    this.#counter = new LineCounter(this.#bytes, this.#window);
    this.counted = this.#counter.progress;
    this.extent.subscribe(({ start, end }) => {
      if (start === end) this.#counter.reset();
      else if (host.canSearch()) this.#counter.count();
    });
  }

  get openAt(): TextSource["openAt"] {
    return this.#window.openAt;
  }

  /** The one in which the text is being read. */
  get charset(): string {
    return this.#window.decoding.charset;
  }

  /** Whether the text is what `open` reads from the start, and stands still. */
  get isAsOpened(): boolean {
    const { start, from } = this.buffer;
    return this.openAt === "as before" && start === 0 && from === 0 && !this.following.peek();
  }

  get canFollow(): boolean {
    return !this.#reading.gunzip;
  }

  get showsEscapes(): boolean {
    return !!this.#window.decoding.showEscapes;
  }

  get searcher(): Searcher | undefined {
    if (!this.host.canSearch()) return undefined;
    const file = { path: this.path, charset: this.charset, gunzip: this.#reading.gunzip };
    return (request, sink, abort) =>
      search(this.host.files, { type: "searchFile", ...file, ...request }, sink, abort);
  }

  /** Rejects if the read is refused. If the file is not text, its bytes go to `nonText`. */
  async open(opening: Opening, reading: Reading, nonText: ReadSink): Promise<void> {
    [this.#reading, this.#isOpening, this.#window.openAt] = [reading, true, undefined];
    [this.#bytes.gunzip, this.#bytes.raw] = [reading.gunzip, reading.asText];
    this.shortfall.value = undefined;
    const isSought = typeof opening === "object" && this.host.canSearch();
    const abort = this.#begin(isSought ? "seeking" : "loading");
    try {
      if (isSought) await this.#readAround(opening.line, abort);
      if (this.#isOpening) await this.#readFrom(opening === "end", abort, nonText);
    } catch (error) {
      // Text that has begun to show stays, under a banner.
      if (abort.aborted || this.#isOpening) throw error;
      this.failure.value = messageOf(error);
    } finally {
      this.#finish(abort);
    }
  }

  /** Finds out whether a gzipped file can be unpacked to its end, if that hasn't been read. */
  async checkEnd(abort: AbortSignal): Promise<void> {
    if (!this.#reading.gunzip || this.#isOpening || this.extent.peek().atEnd) return;
    await this.#bytes.read({ offset: -1 }, { start() {}, data() {} }, abort).catch(() => {});
  }

  stop(): void {
    this.#job.abort();
    this.#counter.stop();
    this.#setMode("idle");
  }

  stopCounting(): void {
    this.#counter.stop();
  }

  /** Frees the read that following takes, until `resume`. */
  pause(): void {
    if (this.following.peek()) this.#job.abort();
  }

  resume(): void {
    if (this.following.peek()) void this.follow();
  }

  startOf(place: Place): number | undefined {
    return this.#window.startOf(place);
  }

  holds(place: Place): boolean {
    return this.#window.holds(place);
  }

  async toStart(): Promise<void> {
    await this.#run("loading", (abort) => this.#fill({ length: PAGE_BYTES.most }, "start", abort));
  }

  async toEnd(): Promise<void> {
    await this.#run("loading", (abort) => this.#fill({ offset: -TAIL_BYTES }, "end", abort));
  }

  async follow(): Promise<void> {
    const { end, size } = this.extent.peek();
    const isNearEnd = this.#window.size > 0 && size - end <= TAIL_BYTES;
    const goesOn = !this.#isOpening && (this.following.peek() || isNearEnd);
    const replace = (head: FileHeader): void => this.#replace(head, "end");
    const reads = readQueueOf(this.host.files);
    await this.#run("following", (abort) =>
      new Follower(reads, this.path, this.#window, replace, abort).run(goesOn),
    );
  }

  async pageForward(): Promise<void> {
    await this.#run("loading", (abort) => this.#extend(this.#pageBytes(), abort));
  }

  async pageBack(): Promise<void> {
    await this.#run("loading", async (abort) => {
      const { start } = this.buffer;
      const offset = Math.max(0, start - this.#pageBytes());
      const expected = this.buffer.bytes(start, start + OVERLAP);
      const { bytes } = await this.#bytes.fetch(offset, start + expected.length, abort);
      if (bytes.length < start - offset) throw new Error(CHANGED);
      if (!areSame(bytes.subarray(start - offset), expected)) throw new Error(CHANGED);
      const decoder = this.#window.decoderAt(offset, "unknown");
      this.buffer.prepend(decoder.push(bytes.subarray(0, start - offset), true));
      this.#window.publish();
    });
  }

  readAt(place: Place): Promise<boolean> {
    return this.#run("seeking", async (abort) => {
      const { buffer } = this;
      const { line, offset } = place;
      if (offset !== undefined) {
        await this.#fill({ offset, length: SEEK_BYTES }, "start", abort, line);
      } else if (this.host.canSearch()) {
        await this.#readAround(line, abort);
      } else if (!isCounted(buffer.firstLine) || buffer.firstLine >= line) {
        await this.#fill({ length: PAGE_BYTES.most }, "start", abort);
      }
      while (!this.holds(place) && buffer.end !== this.#window.eof) {
        // An older daemon counts no lines, so all that lies before the place is fetched.
        const isBefore = buffer.firstLine + buffer.lineEnds < line;
        if (isBefore) this.#counter.progress.value = buffer.end;
        else if (buffer.end - buffer.start + SEEK_BYTES > buffer.maxBytes) break;
        await this.#extend(SEEK_BYTES, abort);
      }
    });
  }

  /** Reads as much as can be held from the start, or with `preferEnd` the end of a larger file. */
  async #readFrom(preferEnd: boolean, abort: AbortSignal, nonText: ReadSink): Promise<void> {
    const tail = { offset: -TAIL_BYTES };
    const readTail = (): Promise<void> => this.#fill(tail, "end", abort);
    if (preferEnd && this.#bytes.isCached(tail)) return readTail();

    const fromStart = new AbortController();
    abort.addEventListener("abort", () => fromStart.abort());
    const range = this.#reading.asText ? { length: limits.TEXT_READ } : {};
    const filling = this.#filling("as before", "line");
    let target: ReadSink | undefined;
    const sink: ReadSink = {
      start: (head) => {
        target = head.kind === "text" || this.#reading.asText ? filling : nonText;
        if (target === filling && preferEnd && head.size > limits.TEXT_READ) fromStart.abort();
        else target.start(head);
      },
      data: (bytes) => target?.data(bytes),
    };
    try {
      filling.end(await this.#bytes.read(range, sink, fromStart.signal));
    } catch (error) {
      if (abort.aborted || !fromStart.signal.aborted) throw error;
      await readTail();
    }
  }

  /** Replaces the text with `range`. `line` is the number of the line at its start, if known. */
  async #fill(range: Range, openAt: "start" | "end", abort: AbortSignal, line?: number) {
    const filling = this.#filling(openAt, line ? "chunk" : "unknown", line);
    filling.end(await this.#bytes.read(range, filling, abort));
  }

  /** Replaces the text with the lines around `line`. It leaves a file that is not text alone. */
  async #readAround(line: number, abort: AbortSignal): Promise<void> {
    let filling: Filling | undefined;
    const sink: LinesSink = {
      progress: (bytes, size) => {
        this.#window.size = size;
        this.#window.publish();
        this.#counter.progress.value = bytes;
      },
      counted: ({ file, firstLine }) => {
        if (this.#isOpening && file.kind !== "text" && !this.#reading.asText) return;
        filling = this.#filling("start", "line", firstLine);
        filling.start(file);
      },
      data: (bytes) => filling?.data(bytes),
    };
    const charset = this.#isOpening ? this.#reading.charset : this.charset;
    const isLast = await this.#bytes.readLines({ line, charset, ...AROUND_LINE }, sink, abort);
    filling?.end(isLast);
  }

  /** A sink whose bytes replace the text. Call `end` when its read has ended. */
  #filling(openAt: TextSource["openAt"], boundary: Boundary, line?: number): Filling {
    let decoder: ChunkDecoder | undefined;
    return {
      start: (head) =>
        batch(() => {
          this.#replace(head, openAt);
          if (line) this.buffer.firstLine = line;
          decoder = this.#window.decoderAt(head.offset, boundary);
        }),
      data: (bytes) => decoder && this.#window.append(decoder.push(bytes)),
      end: (isLast) => isLast && decoder && this.#window.append(decoder.push(EMPTY, true), true),
    };
  }

  #replace(head: FileHeader, openAt: TextSource["openAt"]): void {
    batch(() => {
      if (this.#isOpening) {
        const { charset = charsetOf(head), showEscapes } = this.#reading;
        this.#window.decoding = { charset, showEscapes };
        this.#isOpening = false;
        this.loads.value++;
      }
      this.#window.clear(head, openAt);
      this.onOpened(head);
    });
  }

  async #extend(length: number, abort: AbortSignal): Promise<void> {
    const { start, end } = this.buffer;
    const expected = this.buffer.bytes(Math.max(start, end - OVERLAP), end);
    const from = end - expected.length;
    const { bytes, size, isLast } = await this.#bytes.fetch(from, end + length, abort);
    if (!areSame(bytes.subarray(0, expected.length), expected)) throw new Error(CHANGED);
    const added = bytes.subarray(expected.length);
    const decoder = this.#window.decoderAt(end, "chunk");
    this.#window.size = size;
    this.#window.append(decoder.push(added, isLast), isLast);
  }

  #pageBytes(): number {
    const held = this.buffer.end - this.buffer.start;
    return Math.min(PAGE_BYTES.most, Math.max(PAGE_BYTES.least, held + (held >> 3)));
  }

  /** Gives whether `job` ran to its end. */
  async #run(mode: Mode, job: (abort: AbortSignal) => Promise<void>): Promise<boolean> {
    const abort = this.#begin(mode);
    try {
      await job(abort);
    } catch (error) {
      if (!abort.aborted) this.failure.value = messageOf(error);
    }
    const isDone = !abort.aborted && !this.failure.peek();
    this.#finish(abort);
    return isDone;
  }

  #begin(mode: Mode): AbortSignal {
    this.#job.abort();
    const { signal: abort } = (this.#job = new AbortController());
    batch(() => {
      this.failure.value = undefined;
      this.#setMode(mode);
    });
    return abort;
  }

  #finish(abort: AbortSignal): void {
    if (!abort.aborted) this.#setMode("idle");
  }

  #setMode(mode: Mode): void {
    batch(() => {
      if (this.seeking.peek()) this.#counter.progress.value = undefined;
      this.loading.value = mode === "loading" || mode === "seeking";
      this.seeking.value = mode === "seeking";
      this.following.value = mode === "following";
    });
  }
}

interface Filling extends ReadSink {
  /** `isLast` says that the file ends there too. */
  end(isLast: boolean): void;
}
