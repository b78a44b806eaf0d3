/** Sends one file to a machine's inbox. */

import type { Bytes } from "../../protocol/bytes";
import type { Channel } from "../../protocol/channel";
import { SendCredit } from "../../protocol/credit";
import { WireError, isLost, lost } from "../../protocol/errors";
import { FRAME_TYPES } from "../../protocol/generated/constants";
import type { DaemonMessageOf, StreamMessage } from "../../protocol/messages";
import { SendWindow } from "./window";

/** How much of the file is read at a time, so that a whole video is never in memory. */
const BLOCK_BYTES = 1 << 20;

interface Options {
  /** With an id, the daemon keeps what it gets, and a later call sends only the rest. */
  uploadId?: string;
  signal: AbortSignal;
  /** Gets the bytes of the file that the daemon has. */
  onProgress(bytes: number): void;
}

/** The answer to either request. Only one that can resume has a `seq`. */
type Opened = Pick<DaemonMessageOf<"uploading">, "ref" | "credit"> & { seq?: number };

/** Uploads `file`, and gives its path on the machine. It is `lost` if another try may finish it. */
export async function sendFile(channel: Channel, file: File, options: Options): Promise<string> {
  options.signal.throwIfAborted();
  const [{ name, size }, { uploadId }] = [file, options];
  const askedAt = performance.now();
  return new Promise((resolve, reject) => {
    const begin = (opened: Opened): void => {
      const stream = new UploadStream(channel, opened, performance.now() - askedAt, options);
      stream.send(file).then(resolve, reject);
    };
    const opening = uploadId
      ? channel.request({ type: "openUpload", uploadId, name, size }, begin)
      : channel.request({ type: "upload", name, size }, begin);
    opening.catch(reject);
  });
}

/** Sends the chunks of one opened upload, within the daemon's credit and our own window. */
class UploadStream {
  readonly #window: SendWindow;
  readonly #ref: number;
  /** The offset in the file at which this stream begins. The window and credit count from it. */
  readonly #start: number;
  readonly #credit: SendCredit;
  #outcome?: string | Error;
  #wake = (): void => {};

  constructor(
    private readonly channel: Channel,
    { ref, credit, seq = 0 }: Opened,
    roundTripMs: number,
    private readonly options: Options,
  ) {
    this.#window = new SendWindow(roundTripMs);
    this.#ref = ref;
    this.#start = seq;
    this.#credit = new SendCredit(credit - seq);
  }

  async send(file: File): Promise<string> {
    const unsubscribe = this.channel.subscribe(this.#ref, {
      data: () => {},
      message: (event) => this.#receive(event),
      lost: () => this.#settle(lost()),
    });
    const wake = (): void => this.#wake();
    this.options.signal.addEventListener("abort", wake);
    this.options.onProgress(this.#start);
    try {
      for (let offset = this.#start; offset < file.size; offset += BLOCK_BYTES) {
        const block = await file.slice(offset, offset + BLOCK_BYTES).arrayBuffer();
        await this.#sendBlock(new Uint8Array(block));
      }
      return await this.#until(() => this.#outcome as string | undefined);
    } catch (error) {
      if (!isLost(error)) this.channel.send({ type: "cancel", ref: this.#ref });
      throw error;
    } finally {
      this.options.signal.removeEventListener("abort", wake);
      unsubscribe();
    }
  }

  async #sendBlock(block: Bytes): Promise<void> {
    for (let done = 0; done < block.length;) {
      const room = await this.#until(() => Math.min(this.#window.room, this.#credit.available));
      const size = this.#credit.take(Math.min(room, block.length - done));
      const payload = block.subarray(done, done + size);
      this.channel.sendFrame({ type: FRAME_TYPES.uploadChunk, ref: this.#ref, payload });
      this.#window.sent(payload.length, performance.now());
      done += payload.length;
    }
  }

  async #until<T>(look: () => T | undefined): Promise<T> {
    for (;;) {
      this.options.signal.throwIfAborted();
      if (this.#outcome instanceof Error) throw this.#outcome;
      const found = look();
      if (found) return found;
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }

  #receive(event: StreamMessage): void {
    if (event.type === "uploaded") this.#settle(event.path);
    else if (event.type === "uploadFailed") this.#settle(new WireError(event.code, event.msg));
    else if (event.type === "uploadInterrupted") this.#settle(lost());
    else if (event.type === "uploadAck") {
      this.#credit.grant(event.credit - this.#start);
      this.#window.acknowledged(event.seq - this.#start, performance.now());
      this.options.onProgress(event.seq);
      this.#wake();
    }
  }

  #settle(outcome: string | Error): void {
    this.#outcome ??= outcome;
    this.#wake();
  }
}
