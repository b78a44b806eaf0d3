/** A session's uploads, sent one at a time. They go on while another page is shown. */

import { signal } from "@preact/signals";
import type { Machine } from "../../client/machine";
import { supports } from "../../protocol/capabilities";
import { isLost, messageOf } from "../../protocol/errors";
import type { Draft } from "../draft/draft";
import { sendFile } from "./send";

/** A lost channel is retried, since a phone often comes back from its camera to a dead socket. */
const ATTEMPTS = 3;

/** One file that waits, is being sent, or has failed. */
export class Upload {
  /** The bytes that the daemon has acknowledged. */
  readonly sent = signal(0);
  /** Why the upload failed, as a sentence for the user. */
  readonly failure = signal<string | undefined>(undefined);
  readonly cancelled = new AbortController();

  constructor(readonly file: File) {}
}

/** The queue. It keeps the draft informed, which adds each finished file's path to its text. */
export class Uploads {
  /** The uploads that wait, are being sent or have failed. */
  readonly all = signal<Upload[]>([]);
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    readonly machine: Machine,
    private readonly draft: Draft,
  ) {}

  /** Puts `file` at the end of the queue. */
  add(file: File): void {
    const upload = new Upload(file);
    this.#setAll([...this.all.peek(), upload]);
    // A cancelled upload must not hold up the next, even if the machine never answers it.
    const cancelled = new Promise((resolve) => (upload.cancelled.signal.onabort = resolve));
    const turn = this.#last;
    this.#last = turn.then(() => Promise.race([this.#run(upload), cancelled]));
  }

  /** Takes an upload off the list, and cancels it. For a finished one, `path` is where it is stored. */
  remove(upload: Upload, path?: string): void {
    upload.cancelled.abort();
    const others = this.all.peek().filter((other) => other !== upload);
    this.#setAll(others, path);
  }

  /** Queues a failed upload again. */
  retry(upload: Upload): void {
    if (upload.cancelled.signal.aborted) return;
    this.remove(upload);
    this.add(upload.file);
  }

  #setAll(all: Upload[], path?: string): void {
    this.all.value = all;
    const files = all.map(({ file, failure }) => ({ name: file.name, failed: !!failure.peek() }));
    this.draft.setUploads(files, path);
  }

  async #run(upload: Upload): Promise<void> {
    try {
      const path = await this.#send(upload);
      if (!upload.cancelled.signal.aborted) this.remove(upload, path);
    } catch (error) {
      if (upload.cancelled.signal.aborted) return;
      upload.failure.value = messageOf(error);
      this.#setAll(this.all.peek());
    }
  }

  async #send({ file, sent, cancelled }: Upload): Promise<string> {
    if (supports(this.machine.welcome.peek(), "upload") === false) {
      throw new Error(`${this.machine.name} can't receive files. Upgrade Transom there.`);
    }
    const options = {
      signal: cancelled.signal,
      onProgress: (bytes: number) => (sent.value = bytes),
    };
    for (let attempt = 1; ; attempt++) {
      sent.value = 0;
      try {
        return await sendFile(await this.machine.files.ready(), file, options);
      } catch (error) {
        if (!isLost(error) || attempt === ATTEMPTS) throw error;
      }
    }
  }
}
