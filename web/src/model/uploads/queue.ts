/** A session's uploads, one at a time. They go on while the person looks at something else. */

import { signal } from "@preact/signals";
import type { Machine } from "../../client/machine";
import { supports } from "../../protocol/capabilities";
import { isLost, messageOf } from "../../protocol/errors";
import type { Draft } from "../draft/draft";
import { sendFile } from "./send";

/** A phone that has just left its camera often comes back to a dead socket. */
const ATTEMPTS = 3;

export class Upload {
  readonly sent = signal(0);
  readonly failure = signal<string | undefined>(undefined);
  readonly cancelled = new AbortController();

  constructor(readonly file: File) {}
}

export class Uploads {
  readonly all = signal<Upload[]>([]);
  #last: Promise<unknown> = Promise.resolve();

  constructor(
    readonly machine: Machine,
    private readonly draft: Draft,
  ) {}

  add(file: File): void {
    const upload = new Upload(file);
    this.#list([...this.all.peek(), upload]);
    // One that is cancelled holds up no other, even if the machine never answers it.
    const cancelled = new Promise((resolve) => (upload.cancelled.signal.onabort = resolve));
    const turn = this.#last;
    this.#last = turn.then(() => Promise.race([this.#run(upload), cancelled]));
  }

  remove(upload: Upload, arrivedAt?: string): void {
    upload.cancelled.abort();
    const others = this.all.peek().filter((other) => other !== upload);
    this.#list(others, arrivedAt);
  }

  retry(upload: Upload): void {
    if (upload.cancelled.signal.aborted) return;
    this.remove(upload);
    this.add(upload.file);
  }

  #list(all: Upload[], arrivedAt?: string): void {
    this.all.value = all;
    const files = all.map(({ file, failure }) => ({ name: file.name, failed: !!failure.peek() }));
    this.draft.setUploads(files, arrivedAt);
  }

  async #run(upload: Upload): Promise<void> {
    try {
      const path = await this.#send(upload);
      if (!upload.cancelled.signal.aborted) this.remove(upload, path);
    } catch (error) {
      if (upload.cancelled.signal.aborted) return;
      upload.failure.value = messageOf(error);
      this.#list(this.all.peek());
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
