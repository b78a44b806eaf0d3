/** One file in the reader: finds out what it is, loads it, and notices when it changes. */

import { batch, signal } from "@preact/signals";
import { WireError } from "../../../protocol/errors";
import { TextWindow } from "./file-text";
import type { FileHead } from "../../../client/files/messages";
import { extensionOf } from "../../../model/paths/names";
import type { Reads } from "../../../client/files/reads";
import { BlobSink, readHead, readWhole } from "../../../client/files/blobs";

export type Content =
  | { kind: "text" }
  | { kind: "image" | "pdf"; blob: Blob }
  /** Too large to fetch unasked, or nothing that can be shown. */
  | { kind: "held"; as: "image" | "pdf" | "binary" }
  | { kind: "directory" }
  | { kind: "refused"; error: unknown };

const UNASKED_PDF_BYTES = 16 << 20;
const CHECK_MS = 2000;

export class OpenFile {
  readonly head = signal<FileHead | undefined>(undefined);
  readonly content = signal<Content | undefined>(undefined);
  /** The bytes so far of an image or a PDF that is on its way. */
  readonly received = signal<number | undefined>(undefined);
  readonly outdated = signal<"changed" | "gone" | undefined>(undefined);
  readonly text: TextWindow;
  #loading = new AbortController();

  constructor(
    private readonly reads: Reads,
    readonly path: string,
    /** Whether text that is too large to hold opens at its end. */
    private readonly preferEnd: boolean,
  ) {
    this.text = new TextWindow(reads, path, (head) => this.#show(head, { kind: "text" }));
  }

  load(): void {
    this.#run(async (abort) => {
      if (extensionOf(this.path) !== "pdf") {
        try {
          return await this.#loadOrdinary(abort);
        } catch (error) {
          if (!hasCode(error, "too_large", "unsupported")) throw error;
        }
      }
      const head = await readHead(this.reads, this.path, abort);
      const pdf = head.mime === "application/pdf";
      if (pdf && head.size <= UNASKED_PDF_BYTES) return this.#loadRaw("pdf", abort);
      if (head.kind === "text") return this.#loadOrdinary(abort);
      this.#show(head, { kind: "held", as: pdf ? "pdf" : head.kind });
    });
  }

  /** Fetches what was held back for its size. */
  loadHeld(kind: "image" | "pdf"): void {
    this.#run((abort) => this.#loadRaw(kind, abort));
  }

  /** Ends whatever is being read. */
  stop(): void {
    this.#loading.abort();
    this.text.stop();
    this.received.value = undefined;
  }

  /** Looks for changes until `abort`. */
  async watch(abort: AbortSignal, isSeen: () => boolean): Promise<void> {
    while (!abort.aborted) {
      await new Promise((resolve) => setTimeout(resolve, CHECK_MS));
      const shown = this.head.peek();
      if (!shown || !isSeen() || this.text.busy.peek() || this.text.following.peek()) continue;
      const outdated = await readHead(this.reads, this.path, abort).then(
        (now) => (now.etag === shown.etag || this.#caughtUp(shown, now) ? undefined : "changed"),
        (error) => (hasCode(error, "not_found") ? "gone" : this.outdated.peek()),
      );
      if (shown === this.head.peek()) this.outdated.value = outdated;
    }
  }

  /** Following or paging has already brought all that the file grew by. */
  #caughtUp(shown: FileHead, now: FileHead): boolean {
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
    if (picture.head) this.#show(picture.head, { kind: "image", blob: picture.blob() });
  }

  async #loadRaw(kind: "image" | "pdf", abort: AbortSignal): Promise<void> {
    this.received.value = 0;
    const request = { type: "read", path: this.path, raw: true } as const;
    const { head, blob } = await readWhole(this.reads, request, abort, (received, head) =>
      this.#progress(received, head),
    );
    this.#show(head, { kind, blob });
  }

  #progress(received: number, head: FileHead): void {
    this.head.value = head;
    this.received.value = received;
  }

  #show(head: FileHead, content: Content): void {
    batch(() => {
      this.head.value = head;
      this.content.value = content;
      this.received.value = undefined;
      this.outdated.value = undefined;
    });
  }
}

function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof WireError && codes.includes(error.code);
}
