/** One encrypted channel to a daemon: requests, refs and acknowledgements. */

import { type Bytes, parseJson, utf8 } from "./bytes";
import { type Cause, Disconnected, WireError, causeOf, lost } from "./errors";
import { FILE_CHUNK, type Frame, OUTPUT, decodeFrame, encodeFrame } from "./frames";
import type { Ciphers } from "./handshake";
import { type Answer, type ClientMessage, type Message, WIRE_VERSION } from "./messages";
import { type Joined, Joiner, MESSAGE_LIMIT, split } from "./records";
import type { Transport } from "./transport";

/** Takes everything that arrives under one ref, in order. */
export interface RefListener<M = Message> {
  /** The bytes are acknowledged when this returns, or when the promise that it returns settles. */
  data(bytes: Bytes): void | Promise<void>;
  message(message: M): void;
  lost(): void;
}

export interface ChannelObserver {
  /** Bytes were sent to which the daemon will react. */
  asked(bytes: number): void;
  heard(): void;
  /** Every message that is not under a ref, answers included, but for a request's `error`. */
  message(message: Message): void;
  /** Not called after `close`. */
  ended(cause: Cause): void;
}

/** Where a channel records the failures that don't end it. */
export interface ChannelLog {
  listenerThrew(error: unknown): void;
  /** The daemon sent an `error`. `requestType` is undefined if it answers no request. */
  requestFailed(requestType: string | undefined, code: string): void;
}

interface Pending {
  type: string;
  answer(message: Message): void;
  fail(error: Error): void;
}

export class Channel {
  readonly #pending = new Map<number, Pending>();
  readonly #refs = new Map<number, RefListener>();
  #requests = 0;
  #consumed = 0;
  #acknowledged = 0;
  #sent: Promise<void> = Promise.resolve();
  #paused?: Promise<void>;
  #closed = false;
  /** How far the daemon's clock is ahead of this device's, in milliseconds. */
  #clockOffset?: number;

  constructor(
    private readonly transport: Transport,
    private readonly ciphers: Ciphers,
    caps: string[],
    private readonly observer: ChannelObserver,
    private readonly log: ChannelLog,
  ) {
    this.send({ type: "hello", version: WIRE_VERSION, caps } satisfies ClientMessage);
    this.#receive().catch((error: unknown) => this.#end(causeOf(error)));
  }

  get closed(): boolean {
    return this.#closed;
  }

  get transportKind(): Transport["kind"] {
    return this.transport.kind;
  }

  send<M extends Message = ClientMessage>(message: M): void {
    this.#ask({ binary: false, bytes: utf8(JSON.stringify(message)) });
  }

  sendFrame(frame: Frame): void {
    this.#ask({ binary: true, bytes: encodeFrame(frame) });
  }

  /** `onAnswer` runs before anything later is dispatched, so it can subscribe to a new ref. */
  request<A = Message>(message: Message, onAnswer?: (answer: A) => void): Promise<A> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw lost();
      const reqId = ++this.#requests;
      this.send({ ...message, reqId });
      this.#pending.set(reqId, {
        type: message.type,
        answer: (answer) => {
          try {
            onAnswer?.(answer as A);
            resolve(answer as A);
          } catch (error) {
            this.log.listenerThrew(error);
            reject(error instanceof Error ? error : new Error(String(error)));
          }
        },
        fail: reject,
      });
    });
  }

  /** Returns what unsubscribes. Frames for a ref that has no listener are discarded. */
  subscribe<M>(ref: number, listener: RefListener<M>): () => void {
    this.#refs.set(ref, listener as RefListener);
    return () => this.#refs.delete(ref);
  }

  /**
   * Asks for the daemon's wall clock, which needs the `send` capability. It never rejects: without
   * an answer, the last reading is kept. A slow answer makes that clock seem behind, so a message
   * dated by it can seem older than it is, but never younger.
   */
  async readClock(): Promise<void> {
    const keep = ({ now }: Answer<"clock">): void => void (this.#clockOffset = now - Date.now());
    await this.request({ type: "clock" }, keep).catch(() => {});
  }

  /** The time on the daemon's clock, in Unix milliseconds. Undefined until `readClock` succeeds. */
  daemonTime(): number | undefined {
    return this.#clockOffset === undefined ? undefined : Date.now() + this.#clockOffset;
  }

  /** Takes in nothing more until `over` settles. */
  pause(over: Promise<void>): void {
    this.#paused = over;
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.transport.close();
    for (const pending of this.#pending.values()) pending.fail(lost());
    for (const listener of this.#refs.values()) this.#guarded(() => listener.lost());
    this.#pending.clear();
    this.#refs.clear();
  }

  #end(cause: Cause): void {
    if (this.#closed) return;
    // The observer hears first, so that whoever retries on `lost` waits for the next channel.
    this.#guarded(() => this.observer.ended(cause));
    this.close();
  }

  #ask(message: Joined): void {
    if (message.bytes.length > MESSAGE_LIMIT) {
      throw new WireError("too_large", "A message may hold at most 1 MiB.");
    }
    if (this.#closed) return;
    this.observer.asked(message.bytes.length);
    this.#write(message);
  }

  #write(message: Joined): void {
    for (const record of split(message)) {
      const sealed = this.ciphers.sending.encrypt(record);
      this.#sent = this.#sent
        .then(async () => this.transport.send(await sealed))
        .catch(() => this.#end("dropped"));
    }
  }

  async #receive(): Promise<void> {
    const joiner = new Joiner();
    while (!this.#closed) {
      const record = await this.ciphers.receiving.decrypt(await this.transport.receive());
      if (this.#closed) return;
      this.#guarded(() => this.observer.heard());
      const joined = await joiner.push(record);
      if (!joined || this.#closed) continue;
      if (joined.binary) this.#dispatchFrame(decodeFrame(joined.bytes));
      else this.#dispatch(parseJson(joined.bytes) as Message);
      await this.#paused;
    }
  }

  #dispatchFrame({ type, ref, payload }: Frame): void {
    if (type !== OUTPUT && type !== FILE_CHUNK) throw new Disconnected("garbled", "a bad frame");
    const consumed = (): void => {
      this.#consumed += payload.length;
      queueMicrotask(() => this.#acknowledge());
    };
    const taken = this.#guarded(() => this.#refs.get(ref)?.data(payload));
    Promise.resolve(taken).then(consumed, (error: unknown) => {
      this.log.listenerThrew(error);
      consumed();
    });
  }

  #acknowledge(): void {
    if (this.#closed || this.#acknowledged === this.#consumed) return;
    this.#acknowledged = this.#consumed;
    const ack: ClientMessage = { type: "ack", bytes: this.#consumed };
    this.#write({ binary: false, bytes: utf8(JSON.stringify(ack)) });
  }

  #dispatch(message: Message & { reqId?: number; ref?: number }): void {
    const { reqId = 0, ref } = message;
    const pending = this.#pending.get(reqId);
    this.#pending.delete(reqId);
    if (message.type === "error") {
      const { code, msg } = message as Answer<"error">;
      // A later daemon that has dropped this version is the only one that can say so.
      if (code === "version") throw new Disconnected("appOutdated");
      this.log.requestFailed(pending?.type, code);
      if (pending) pending.fail(new WireError(code, msg));
      else this.#guarded(() => this.observer.message(message));
      return;
    }
    if (ref === undefined) this.#guarded(() => this.observer.message(message));
    if (pending) pending.answer(message);
    else if (ref !== undefined) this.#guarded(() => this.#refs.get(ref)?.message(message));
  }

  /** A listener that throws is a bug in the app, so it is logged and the channel stays open. */
  #guarded<T>(listener: () => T): T | undefined {
    try {
      return listener();
    } catch (error) {
      this.log.listenerThrew(error);
      return undefined;
    }
  }
}
