/** One file in the reader: finds out what it is, loads it, and notices when it changes. */

import { batch, signal } from "@preact/signals";
import { BlobSink, readBlob, readHead } from "../../../client/files/blobs";
import { type ReadQueue, readQueueOf } from "../../../client/files/reads";
import { extensionOf } from "../../../model/paths/names";
import { hasCode } from "../../../protocol/errors";
import type { FileHeader } from "../../../protocol/messages";
import { type BlobType, blobTypeOf, likelyBlobTypeOf } from "../../../ui/viewers/file-types";
import { type FileHost, FileText, type Opening, type Reading } from "./file-text";

/** What a file turned out to be. */
export type Content =
  | { kind: "text" }
  | { kind: "blob"; type: BlobType; blob: Blob }
  /** It has a viewer, but is too large to fetch without asking the user. */
  | { kind: "large"; type: BlobType }
  /** No viewer shows it. */
  | { kind: "binary" }
  /** It is gzipped, and the machine's daemon is too old to unpack it. */
  | { kind: "packed" }
  | { kind: "directory" }
  | { kind: "refused"; error: unknown };

interface LoadOptions {
  /** Only the text around this line is fetched. */
  line?: number;
  follow?: boolean;
  /** Where text that is too large to hold opens. By default its name decides. */
  from?: "start" | "end";
}

const GZIP = "application/gzip";

/** The name by which a file's viewer is chosen: `a.csv` for `a.csv.gz`. */
export const unpackedName = (path: string): string => path.replace(/\.gz$/i, "");

/** The state of one file, for its page to draw. */
export class OpenFile {
  readonly head = signal<FileHeader | undefined>(undefined);
  readonly content = signal<Content | undefined>(undefined);
  /** How many bytes of a blob have arrived, while it is being fetched. */
  readonly received = signal<number | undefined>(undefined);
  readonly outdated: FileText["outdated"];
  /** How the user has chosen to read the file. */
  readonly reading = signal<Reading>({});
  readonly text: FileText;
  /** The line at the top of the source, unless the user is at the end of a log. */
  topLine?: number;
  readonly #reads: ReadQueue;
  #isGzipped: boolean;
  #loading = new AbortController();

  constructor(
    readonly host: FileHost,
    readonly path: string,
    /** Whether text that is too large to hold opens at its end. */
    private readonly preferEnd: boolean,
  ) {
    this.#reads = readQueueOf(host.files);
    this.#isGzipped = extensionOf(path) === "gz";
    this.text = new FileText(host, path, (head) => this.#show(head, { kind: "text" }));
    this.outdated = this.text.outdated;
  }

  /** Whether what is shown is not the file's own bytes, but what they unpack to. */
  get isUnpacked(): boolean {
    return (this.#isGzipped || !!this.reading.peek().gunzip) && this.host.canSearch();
  }

  /** Loads the file, in place of whatever was loaded of it. */
  load({ line, follow, from = this.preferEnd ? "end" : "start" }: LoadOptions = {}): void {
    const opening = line ? { line } : follow ? "end" : from;
    this.#run(async (abort) => {
      try {
        await this.#loadAny(opening, abort);
      } catch (error) {
        // Its name was misleading.
        if (!this.isUnpacked || !hasCode(error, "unsupported")) throw error;
        this.#isGzipped = false;
        this.#chooseReading({ gunzip: undefined });
        await this.#loadAny(opening, abort);
      } finally {
        // Also when the viewer has cut the load short to go to a line.
        if (!abort.aborted) void this.text.checkEnd(abort);
      }
      if (follow && this.content.peek()?.kind === "text") void this.text.follow();
    });
  }

  /** Loads the file again. From the start, the viewer finds its own way back to where it was. */
  reload(): void {
    const { openAt, following } = this.text;
    const isAtEnd = openAt === "end" && this.topLine === undefined;
    this.load({ follow: following.peek(), from: openAt && (isAtEnd ? "end" : "start") });
  }

  /** Loads the file again, read in another way. */
  readAs(changes: Reading): void {
    this.#chooseReading(changes);
    this.reload();
  }

  /** Shows every byte of the file as text, or else goes back to its viewer. */
  showAsText(asText: boolean): void {
    this.content.value = undefined;
    this.readAs({ asText: asText || undefined, showEscapes: asText });
  }

  /** Fetches a file whose content is "large". */
  loadLarge(type: BlobType): void {
    this.#run((abort) => this.#loadRaw(type, abort));
  }

  /** Ends whatever is being read. */
  stop(): void {
    this.#loading.abort();
    this.text.stop();
    this.received.value = undefined;
  }

  #chooseReading(changes: Reading): void {
    this.reading.value = { ...this.reading.peek(), ...changes };
  }

  #run(job: (abort: AbortSignal) => Promise<void>): void {
    this.stop();
    const { signal: abort } = (this.#loading = new AbortController());
    job(abort).catch((error: unknown) => {
      if (abort.aborted) return;
      this.received.value = undefined;
      // The user has gone on to another part of the text.
      if (error instanceof DOMException && error.name === "AbortError") return;
      this.content.value = hasCode(error, "is_dir")
        ? { kind: "directory" }
        : { kind: "refused", error };
    });
  }

  async #loadAny(opening: Opening, abort: AbortSignal): Promise<void> {
    const likely = likelyBlobTypeOf(unpackedName(this.path));
    if (this.reading.peek().asText || !likely?.mayPassForText) {
      try {
        return await this.#loadOrdinary(opening, abort);
      } catch (error) {
        if (!hasCode(error, "too_large", "unsupported")) throw error;
      }
    }
    const head = await readHead(this.#reads, this.#target(), abort);
    const type = blobTypeOf(head);
    if (type && head.size <= type.maxBytes) return this.#loadRaw(type, abort);
    if (head.kind === "text") return this.#loadOrdinary(opening, abort);
    if (type) return this.#show(head, { kind: "large", type });
    if (head.mime !== GZIP || this.isUnpacked) return this.#show(head, { kind: "binary" });
    if (!this.host.canSearch()) return this.#show(head, { kind: "packed" });
    this.#chooseReading({ gunzip: true });
    return this.#loadAny(opening, abort);
  }

  /** One read serves text and pictures alike, since only its answer says which this is. */
  async #loadOrdinary(opening: Opening, abort: AbortSignal): Promise<void> {
    const picture = new BlobSink((received, head) => this.#progress(received, head));
    await this.text.open(opening, { ...this.reading.peek(), ...this.#target() }, picture);
    abort.throwIfAborted();
    if (!picture.head) return;
    const type = blobTypeOf(picture.head);
    this.#show(
      picture.head,
      type ? { kind: "blob", type, blob: picture.blob() } : { kind: "binary" },
    );
  }

  async #loadRaw(type: BlobType, abort: AbortSignal): Promise<void> {
    this.received.value = 0;
    const request = { type: "read", ...this.#target(), raw: true } as const;
    const { head, blob } = await readBlob(this.#reads, request, abort, (received, head) =>
      this.#progress(received, head),
    );
    this.#show(head, { kind: "blob", type, blob });
  }

  #target(): { path: string; gunzip?: boolean } {
    return { path: this.path, gunzip: this.isUnpacked || undefined };
  }

  #progress(received: number, head: FileHeader): void {
    this.head.value = head;
    this.received.value = received;
  }

  #show(head: FileHeader, content: Content): void {
    batch(() => {
      this.head.value = head;
      this.content.value = content;
      this.received.value = undefined;
      this.outdated.value = undefined;
    });
  }
}
