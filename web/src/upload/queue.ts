/** A session's uploads, one at a time. They go on while the person looks at something else. */

import { signal } from "@preact/signals";
import type { Machine } from "../connection/machine";
import { isLost, messageOf } from "../protocol/errors";
import type { Draft } from "../typing/draft";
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
  static readonly #byDraft = new WeakMap<Draft, Uploads>();

  readonly all = signal<Upload[]>([]);
  #last: Promise<void> = Promise.resolve();

  static into(machine: Machine, draft: Draft): Uploads {
    const uploads = this.#byDraft.get(draft) ?? new Uploads(machine, draft);
    this.#byDraft.set(draft, uploads);
    return uploads;
  }

  private constructor(
    private readonly machine: Machine,
    private readonly draft: Draft,
  ) {}

  add(file: File): void {
    const upload = new Upload(file);
    this.all.value = [...this.all.peek(), upload];
    this.#last = this.#last.then(() => this.#run(upload));
  }

  remove(upload: Upload): void {
    upload.cancelled.abort();
    this.all.value = this.all.peek().filter((other) => other !== upload);
  }

  retry(upload: Upload): void {
    this.remove(upload);
    this.add(upload.file);
  }

  async #run(upload: Upload): Promise<void> {
    try {
      const path = await this.#send(upload);
      this.draft.edit(withPath(this.draft.text.peek(), path));
      this.remove(upload);
    } catch (error) {
      upload.failure.value = messageOf(error);
    }
  }

  async #send({ file, sent, cancelled }: Upload): Promise<string> {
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

/** The daemon's names are plain, but its state directory can hold a space, as on macOS. */
export function withPath(text: string, path: string): string {
  const word = /^[\p{L}\p{N}\p{M}/._-]+$/u.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  return `${text}${/\S$/.test(text) ? " " : ""}${word} `;
}
