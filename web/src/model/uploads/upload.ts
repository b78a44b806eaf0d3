/** One file on its way to a machine, over as many channels as it takes. */

import { signal } from "@preact/signals";
import type { Machine } from "../../client/machine";
import { mayBePhoto, shrink } from "../../platform/photo/shrink";
import { toHex } from "../../protocol/bytes";
import { supports } from "../../protocol/capabilities";
import { hasCode, isLost } from "../../protocol/errors";
import { sendFile } from "./send";

/** How many channels in a row may be lost without bringing an upload any further. */
const ATTEMPTS = 4;

/** How an upload differs from that of a file which has just been picked. */
interface Options {
  /** The file goes as it is, even if it is a photo. */
  original?: boolean;
  /** The path of a smaller copy, whose place in the message it takes. */
  replaces?: string;
}

/** A file that waits, is being sent, or has failed. A photo is made smaller while it waits. */
export class Upload {
  /** What is sent: `picked` or its smaller copy. Undefined while the copy is being made. */
  readonly file = signal<File | undefined>(undefined);
  /** The bytes of `file` that the daemon has. */
  readonly sent = signal(0);
  /** Why the upload failed, as a sentence for the user. */
  readonly failure = signal<string | undefined>(undefined);
  readonly replaces?: string;
  readonly #id = toHex(crypto.getRandomValues(new Uint8Array(16)));
  readonly #cancelled = new AbortController();
  readonly #prepared: Promise<File> | File;
  /** Whether the daemon may be keeping a part of the file under `#id`. */
  #opened = false;

  constructor(
    private readonly machine: Machine,
    /** The file as the user gave it. */
    readonly picked: File,
    { original, replaces }: Options = {},
  ) {
    this.replaces = replaces;
    this.#prepared =
      original || !mayBePhoto(picked)
        ? (this.file.value = picked)
        : shrink(picked, this.#cancelled.signal).then((copy) => (this.file.value = copy ?? picked));
  }

  /** Whether a smaller copy is being made, or has been. */
  get smaller(): boolean {
    return this.file.value !== this.picked;
  }

  /** Sends the file, or the rest of it after a failure, and gives its path on the machine. */
  async send(): Promise<string> {
    const { machine } = this;
    if (supports(machine.welcome.peek(), "upload") === false) {
      throw new Error(`${machine.name} can't receive files. Upgrade Transom there.`);
    }
    const file = await this.#prepared;
    let [furthest, fruitless] = [0, 0];
    const onProgress = (bytes: number): void => {
      this.sent.value = bytes;
      if (bytes > furthest) [furthest, fruitless] = [bytes, 0];
    };
    for (;;) {
      const channel = await machine.files.ready();
      // A new channel's own `welcome` is a round trip away, so the machine's last one stands in.
      const canResume = (): boolean =>
        supports(channel.welcome ?? machine.welcome.peek(), "resumableUpload") ?? true;
      const uploadId = canResume() ? this.#id : undefined;
      this.#opened ||= uploadId !== undefined;
      try {
        const { signal } = this.#cancelled;
        return await sendFile(channel, file, { uploadId, signal, onProgress });
      } catch (error) {
        const misjudged = uploadId && hasCode(error, "bad_message") && !canResume();
        if (!(isLost(error) || misjudged) || ++fruitless === ATTEMPTS) throw error;
      }
    }
  }

  /** Stops it, and has the daemon delete what it has of it, as soon as there is a channel. */
  cancel(): void {
    this.#cancelled.abort();
    if (this.#opened) void this.#discard();
  }

  /** If this fails, the daemon's own limits remove the partial file. */
  async #discard(): Promise<void> {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
      const answer = this.machine.files.request({ type: "discardUpload", uploadId: this.#id });
      if (!(await answer.then(() => false, isLost))) return;
    }
  }
}
