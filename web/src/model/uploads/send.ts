/** Sends one file to a machine's inbox. */

import type { Bytes } from "../../protocol/bytes";
import type { Channel } from "../../protocol/channel";
import { SendCredit } from "../../protocol/credit";
import { WireError, lost } from "../../protocol/errors";
import { FRAME_TYPES } from "../../protocol/generated/constants";
import type { ClientMessageOf, DaemonMessageOf, StreamMessage } from "../../protocol/messages";
import { SendWindow } from "./window";

/** How much of the file is read at a time, so that a whole video is never in memory. */
const BLOCK_BYTES = 1 << 20;

interface Options {
  signal: AbortSignal;
  onProgress(bytes: number): void;
}

/** Uploads `file`, and gives its path on the machine. */
export async function sendFile(channel: Channel, file: File, options: Options): Promise<string> {
  options.signal.throwIfAborted();
  const request: ClientMessageOf<"upload"> = { type: "upload", name: file.name, size: file.size };
  const askedAt = performance.now();
  return new Promise((resolve, reject) => {
    const begin = (opened: DaemonMessageOf<"uploading">): void => {
      const stream = new UploadStream(channel, opened, performance.now() - askedAt, options);
      stream.send(file).then(resolve, reject);
    };
    channel.request(request, begin).catch(reject);
  });
}

/** Sends the chunks of one opened upload, within the daemon's credit and our own window. */
class UploadStream {
  readonly #window: SendWindow;
  readonly #ref: number;
  readonly #credit: SendCredit;
  #outcome?: string | Error;
  #wake = (): void => {};

  constructor(
    private readonly channel: Channel,
    { ref, credit }: DaemonMessageOf<"uploading">,
    roundTripMs: number,
    private readonly options: Options,
  ) {
    this.#window = new SendWindow(roundTripMs);
    this.#ref = ref;
    this.#credit = new SendCredit(credit);
  }

  async send(file: File): Promise<string> {
    const unsubscribe = this.channel.subscribe(this.#ref, {
      data: () => {},
      message: (event) => this.#receive(event),
      lost: () => this.#settle(lost()),
    });
    this.options.signal.addEventListener("abort", () => this.#wake(), { once: true });
    try {
      for (let offset = 0; offset < file.size; offset += BLOCK_BYTES) {
        const block = await file.slice(offset, offset + BLOCK_BYTES).arrayBuffer();
        await this.#sendBlock(new Uint8Array(block));
      }
      return await this.#until(() => this.#outcome as string | undefined);
    } catch (error) {
      this.channel.send({ type: "cancel", ref: this.#ref });
      throw error;
    } finally {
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
    else if (event.type === "uploadAck") {
      this.#credit.grant(event.credit);
      this.#window.acknowledged(event.seq, performance.now());
      this.options.onProgress(event.seq);
      this.#wake();
    }
  }

  #settle(outcome: string | Error): void {
    this.#outcome ??= outcome;
    this.#wake();
  }
}
