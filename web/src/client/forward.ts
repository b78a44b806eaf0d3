/** One TCP connection to a loopback port of a machine, as spec/forward.md describes it. */

import { type Bytes, concat, toBase64 } from "../protocol/bytes";
import type { Channel } from "../protocol/channel";
import { SendCredit } from "../protocol/credit";
import { WireError, lost } from "../protocol/errors";
import { FRAME_TYPES } from "../protocol/generated/constants";
import type { DaemonMessageOf, StreamMessage } from "../protocol/messages";

/** How far the daemon may be ahead of the reader, and so the most that a forward holds in memory. */
const WINDOW_BYTES = 512 << 10;
/** About the most that one `read` gives, so that a reader which counts pieces also bounds their bytes. */
const READ_BYTES = 64 << 10;
const FRAME_BYTES = 32 << 10;

/** Where to connect. Without an `address`, the daemon tries IPv4 and then IPv6. */
export interface ForwardTarget {
  port: number;
  address?: string;
}

/** Connects, and sends `first` in the same round trip. The forward lasts until `signal` aborts. */
export function openForward(
  channel: Channel,
  { port, address }: ForwardTarget,
  first: Bytes,
  signal: AbortSignal,
): Promise<Forward> {
  return new Promise((resolve, reject) => {
    const data = toBase64(first);
    channel
      .request({ type: "openForward", port, address, data, credit: WINDOW_BYTES }, (opened) =>
        resolve(new Forward(channel, opened, signal)),
      )
      .catch(reject);
  });
}

/** Takes one `read` and one `write` at a time. */
export class Forward {
  /** Resolves once the signal has aborted and the daemon has been told, or the channel is lost. */
  readonly closed: Promise<void>;
  readonly #ref: number;
  readonly #credit: SendCredit;
  readonly #waiting: (() => void)[] = [];
  readonly #arrived: Bytes[] = [];
  #consumed = 0;
  #granted = WINDOW_BYTES;
  #serverEnded = false;
  /** Why nothing more can be sent. */
  #over?: Error;

  constructor(
    private readonly channel: Channel,
    { ref, credit }: DaemonMessageOf<"forwarding">,
    private readonly signal: AbortSignal,
  ) {
    this.#ref = ref;
    this.#credit = new SendCredit(credit);
    this.closed = new Promise((resolve) => {
      const unsubscribe = channel.subscribe(ref, {
        data: (bytes) => {
          this.#arrived.push(bytes);
          this.#wake();
        },
        message: (message) => this.#receive(message),
        lost: () => {
          this.#end(lost());
          resolve();
        },
      });
      const close = (): void => {
        unsubscribe();
        if (!this.#over) channel.send({ type: "cancel", ref });
        this.#wake();
        resolve();
      };
      if (signal.aborted) close();
      else signal.addEventListener("abort", close, { once: true });
    });
  }

  /** The next bytes, or undefined once the server has no more to send. */
  async read(): Promise<Bytes | undefined> {
    await this.#until(() => this.#arrived.length > 0 || this.#serverEnded);
    if (this.#arrived.length === 0) return undefined;
    let size = 0;
    const enough = this.#arrived.findIndex(({ length }) => (size += length) >= READ_BYTES);
    const bytes = concat(this.#arrived.splice(0, enough + 1 || this.#arrived.length));
    this.#consumed += bytes.length;
    if (this.#granted - this.#consumed < WINDOW_BYTES * 0.75 && !this.#serverEnded) {
      this.#granted = this.#consumed + WINDOW_BYTES;
      this.channel.send({ type: "forwardCredit", ref: this.#ref, credit: this.#granted });
    }
    return bytes;
  }

  /** Resolves when the last byte has been sent, which waits for the server to read. */
  async write(bytes: Bytes): Promise<void> {
    for (let done = 0; done < bytes.length;) {
      await this.#until(() => !this.#over && this.#credit.available > 0);
      const size = this.#credit.take(Math.min(FRAME_BYTES, bytes.length - done));
      const payload = bytes.subarray(done, (done += size));
      this.channel.sendFrame({ type: FRAME_TYPES.uploadChunk, ref: this.#ref, payload });
    }
  }

  async #until(isReady: () => boolean): Promise<void> {
    for (;;) {
      this.signal.throwIfAborted();
      if (isReady()) return;
      if (this.#over) throw this.#over;
      await new Promise<void>((resolve) => this.#waiting.push(resolve));
    }
  }

  #receive(message: StreamMessage): void {
    if (message.type === "forwardCredit") this.#credit.grant(message.credit);
    else if (message.type === "forwardEnd") this.#serverEnded = true;
    else if (message.type === "eof") {
      this.#serverEnded ||= !message.error;
      this.#end(new WireError("failed", message.error ?? "The server closed the connection."));
    }
    this.#wake();
  }

  #end(reason: Error): void {
    this.#over ??= reason;
    this.#wake();
  }

  #wake(): void {
    for (const resume of this.#waiting.splice(0)) resume();
  }
}
