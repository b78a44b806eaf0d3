/** One file in the reader: finds out what it is, loads it, and notices when it changes. */

import { batch, signal } from "@preact/signals";
import { hasCode } from "../../../protocol/errors";
import { type BlobType, blobTypeOf, likelyBlobTypeOf } from "../../../ui/viewers/file-types";
import { FileText } from "./file-text";
import type { FileHeader } from "../../../protocol/messages";
import type { ReadQueue } from "../../../client/files/reads";
import { BlobSink, readHead, readBlob } from "../../../client/files/blobs";

/** What a file turned out to be. */
export type Content =
  | { kind: "text" }
  | { kind: "blob"; type: BlobType; blob: Blob }
  /** It has a viewer, but is too large to fetch without asking the user. */
  | { kind: "large"; type: BlobType }
  /** No viewer shows it. */
  | { kind: "binary" }
  | { kind: "directory" }
  | { kind: "refused"; error: unknown };

const CHECK_MS = 2000;

/** The state of one file, for its page to draw. */
export class OpenFile {
  readonly head = signal<FileHeader | undefined>(undefined);
  readonly content = signal<Content | undefined>(undefined);
  /** How many bytes of a blob have arrived, while it is being fetched. */
  readonly received = signal<number | undefined>(undefined);
  readonly outdated = signal<"changed" | "gone" | undefined>(undefined);
  readonly text: FileText;
  #loading = new AbortController();

  constructor(
    private readonly reads: ReadQueue,
    readonly path: string,
    /** Whether text that is too large to hold opens at its end. */
    private readonly preferEnd: boolean,
  ) {
    this.text = new FileText(reads, path, (head) => this.#show(head, { kind: "text" }));
  }

  /** Loads the file, or loads it again. */
  load(): void {
    this.#run(async (abort) => {
      if (!likelyBlobTypeOf(this.path)?.mayPassForText) {
        try {
          return await this.#loadOrdinary(abort);
        } catch (error) {
          if (!hasCode(error, "too_large", "unsupported")) throw error;
        }
      }
      const head = await readHead(this.reads, this.path, abort);
      const type = blobTypeOf(head);
      if (type && head.size <= type.maxBytes) return this.#loadRaw(type, abort);
      if (head.kind === "text") return this.#loadOrdinary(abort);
      this.#show(head, type ? { kind: "large", type } : { kind: "binary" });
    });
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

  /** Checks for changes until `abort`, whenever `isSeen`. */
  async watch(abort: AbortSignal, isSeen: () => boolean): Promise<void> {
    while (!abort.aborted) {
      await new Promise((resolve) => setTimeout(resolve, CHECK_MS));
      const shown = this.head.peek();
      if (!shown || !isSeen() || this.text.loading.peek() || this.text.following.peek()) continue;
      const outdated = await readHead(this.reads, this.path, abort).then(
        (now) => (now.etag === shown.etag || this.#caughtUp(shown, now) ? undefined : "changed"),
        (error) => (hasCode(error, "not_found") ? "gone" : this.outdated.peek()),
      );
      if (shown === this.head.peek()) this.outdated.value = outdated;
    }
  }

  /** Whether the file has only grown, and following or paging has already read the new part. */
  #caughtUp(shown: FileHeader, now: FileHeader): boolean {
    return now.size !== shown.size && now.size > 0 && now.size === this.text.buffer.end;
  }

  #run(job: (abort: AbortSignal) => Promise<void>): void {
    this.stop();
    const { signal: abort } = (this.#loading = new AbortController());
    job(abort).catch((error: unknown) => {
      if (abort.aborted) return;
      this.received.value = undefined;
      this.content.value = hasCode(error, "is_dir")
        ? { kind: "directory" }
        : { kind: "refused", error };
    });
  }

  /** One read serves text and pictures alike, since only its answer says which this is. */
  async #loadOrdinary(abort: AbortSignal): Promise<void> {
    const picture = new BlobSink((received, head) => this.#progress(received, head));
    await this.text.open(this.preferEnd, picture);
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
    const request = { type: "read", path: this.path, raw: true } as const;
    const { head, blob } = await readBlob(this.reads, request, abort, (received, head) =>
      this.#progress(received, head),
    );
    this.#show(head, { kind: "blob", type, blob });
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
