/** A session's uploads, sent one at a time. They go on while another page is shown. */

import { batch, computed, signal } from "@preact/signals";
import type { Machine } from "../../client/machine";
import { messageOf } from "../../protocol/errors";
import type { Draft } from "../draft/draft";
import { hasPath } from "../draft/parts";
import { Upload } from "./upload";

/** A photo whose smaller copy has arrived. */
export interface ShrunkPhoto {
  original: File;
  /** The size of the copy. */
  bytes: number;
  /** The path of the copy. */
  path: string;
}

/** The queue. It keeps the draft informed, which adds each finished file's path to its text. */
export class Uploads {
  /** The uploads that wait, are being sent or have failed. */
  readonly all = signal<Upload[]>([]);
  /** The photos whose copies are in the message, and can still give way to their originals. */
  readonly shrunk = computed(() => {
    if (this.draft.sending && !this.draft.wait.value) return [];
    const isReplaced = (path: string): boolean => this.all.value.some((it) => it.replaces === path);
    const text = this.draft.text.value;
    return this.#shrunk.value.filter(({ path }) => hasPath(text, path) && !isReplaced(path));
  });
  readonly #shrunk = signal<ShrunkPhoto[]>([]);
  #active?: Upload;

  constructor(
    readonly machine: Machine,
    private readonly draft: Draft,
  ) {}

  /** Dials the file channel, so that it is open by the time there is something to send. */
  prepare(): void {
    this.machine.files.ready().catch(() => {});
  }

  /** Puts `file` at the end of the queue. */
  add(file: File): void {
    this.prepare();
    this.#setAll([...this.all.peek(), new Upload(this.machine, file)]);
  }

  /** Takes an upload off the list, and cancels it. */
  remove(upload: Upload): void {
    upload.cancel();
    this.#setAll(this.#without(upload));
  }

  /** Queues a failed upload again. */
  retry(upload: Upload): void {
    upload.failure.value = undefined;
    this.#setAll(this.all.peek());
  }

  /** Sends a photo's original instead of its copy, whether or not the copy has arrived. */
  useOriginal(photo: Upload | ShrunkPhoto): void {
    const all = this.all.peek();
    if (photo instanceof Upload) {
      if (!all.includes(photo)) return;
      photo.cancel();
      const original = new Upload(this.machine, photo.picked, { original: true });
      this.#setAll(all.map((upload) => (upload === photo ? original : upload)));
    } else if (this.shrunk.peek().includes(photo)) {
      const options = { original: true, replaces: photo.path };
      this.#setAll([...all, new Upload(this.machine, photo.original, options)]);
    }
  }

  /** Stops offering a photo's original. The copy stays in the message. */
  keepCopy(photo: ShrunkPhoto): void {
    this.#shrunk.value = this.#shrunk.peek().filter((other) => other !== photo);
  }

  #without(upload: Upload): Upload[] {
    return this.all.peek().filter((other) => other !== upload);
  }

  /** Also starts the next upload. A cancelled one holds up none, even if it is never answered. */
  #setAll(all: Upload[], arrivedPath?: string, replacedPath?: string): void {
    const files = all.map((it) => ({ name: it.picked.name, failed: !!it.failure.peek() }));
    batch(() => {
      this.all.value = all;
      this.draft.setUploads(files, arrivedPath, replacedPath);
    });
    const waiting = all.filter(({ failure }) => !failure.peek());
    if (this.#active && waiting.includes(this.#active)) return;
    this.#active = waiting[0];
    if (this.#active) void this.#run(this.#active);
  }

  async #run(upload: Upload): Promise<void> {
    try {
      const path = await upload.send();
      if (this.#active === upload) batch(() => this.#arrive(upload, path));
    } catch (error) {
      if (this.#active !== upload) return;
      upload.failure.value = messageOf(error);
      this.#setAll(this.all.peek());
    }
  }

  #arrive(upload: Upload, path: string): void {
    if (upload.smaller) {
      // The originals of earlier messages are let go, since a pasted one is held in memory.
      const kept = this.#shrunk.peek().filter((it) => hasPath(this.draft.text.peek(), it.path));
      const bytes = upload.file.peek()?.size ?? 0;
      this.#shrunk.value = [...kept, { original: upload.picked, bytes, path }];
    }
    this.#setAll(this.#without(upload), path, upload.replaces);
  }
}
