/**
 * One encrypted channel to a daemon, after its handshake.
 *
 * It matches answers to requests by `reqId`, and hands what arrives under a ref to that stream's
 * listener. The daemon sends only so much that is unacknowledged, so output and file chunks are
 * acknowledged once their listener has consumed them: a slow page then slows the sender.
 */

import { type Bytes, parseJson, utf8 } from "./bytes";
import type { ClientCapability } from "./capabilities";
import { type Cause, Disconnected, WireError, causeOf, lost } from "./errors";
import { type Frame, decodeFrame, encodeFrame } from "./frames";
import { ANSWERS } from "./generated/answers";
import { FRAME_TYPES, WIRE_VERSION } from "./generated/constants";
import * as limits from "./generated/limits";
import type { Ciphers } from "./handshake";
import { type InputEvents, InputQueue } from "./input";
import type {
  AnswerTo,
  ClientMessage,
  DaemonMessage,
  Ref,
  RequestOf,
  RequestType,
  StreamMessage,
  Welcome,
} from "./messages";
import { type Joined, Joiner, split } from "./records";
import type { Transport } from "./transport";

/** The app speaks every version of the wire from this one up to `WIRE_VERSION`. */
const OLDEST_WIRE_VERSION = 1;

/** Receives everything that arrives for one stream, in order. */
export interface StreamListener {
  /** The bytes are acknowledged when this returns, or when the promise that it returns settles. */
  data(bytes: Bytes): void | Promise<void>;
  message(message: StreamMessage): void;
  /** The channel has closed, and the stream with it. */
  lost(): void;
}

/** What a channel tells its owner. */
export interface ChannelObserver {
  /** Something other than an `ack` was sent, so the daemon is likely to send something back. */
  sent(bytes: number): void;
  /** A record has arrived, which shows that the channel is alive. */
  received(): void;
  /** Every event and answer that has no ref, except an `error` that answers a request. */
  message(message: DaemonMessage): void;
  /** The channel has failed, or the other end has closed it. Not called after `close`. */
  ended(cause: Cause): void;
}

/** Where a channel records the failures that don't end it. */
export interface ChannelLog {
  listenerThrew(error: unknown): void;
  /** `requestType` is undefined for an `error` that answers no request. */
  requestFailed(requestType: string | undefined, code: string): void;
}

interface PendingRequest {
  type: RequestType;
  answer(message: DaemonMessage): void;
  fail(error: Error): void;
}

/** Sends `hello` when it is made, and receives until it is closed. */
export class Channel {
  readonly #pending = new Map<number, PendingRequest>();
  readonly #streams = new Map<Ref, StreamListener>();
  /** A queue goes on sending a paste after its page has closed, and `discardInput` must find it. */
  readonly #blockedInput = new Set<InputQueue>();
  #lastReqId = 0;
  #consumedBytes = 0;
  #acknowledgedBytes = 0;
  /** Encryption is asynchronous, so each record is sent after this, the one before it. */
  #lastWrite: Promise<void> = Promise.resolve();
  #paused?: Promise<void>;
  #closed = false;
  #welcome?: Welcome;
  /** How far the daemon's clock is ahead of this device's, in milliseconds. */
  #clockOffset?: number;

  constructor(
    private readonly transport: Transport,
    private readonly ciphers: Ciphers,
    caps: ClientCapability[],
    private readonly observer: ChannelObserver,
    private readonly log: ChannelLog,
    private readonly joiner = new Joiner(),
  ) {
    // Someone waits for the first request as for an echo.
    transport.hurry();
    this.send({ type: "hello", version: WIRE_VERSION, caps });
    this.#receive().catch((error: unknown) => this.#end(causeOf(error)));
  }

  /** Whether either end has closed the channel, or it has failed. */
  get closed(): boolean {
    return this.#closed;
  }

  /** What carries the channel to the relay. */
  get transportKind(): Transport["kind"] {
    return this.transport.kind;
  }

  /** The daemon's first message, once it has arrived. It comes before any answer. */
  get welcome(): Welcome | undefined {
    return this.#welcome;
  }

  /** Sends a message without waiting for an answer. A closed channel drops it. */
  send(message: ClientMessage): void {
    this.#send(encodeJson(message));
  }

  /** Sends input or a chunk of an upload. The caller keeps within the stream's credit. */
  sendFrame(frame: Frame): void {
    if (frame.type === FRAME_TYPES.input) this.transport.hurry();
    this.#send({ binary: true, bytes: encodeFrame(frame) });
  }

  /**
   * Sends a request, and gives its answer or rejects with a `WireError`. `onAnswer` runs before
   * anything later is dispatched, so it is the place to subscribe to a stream that the answer opens.
   */
  request<Type extends RequestType>(
    message: RequestOf<Type>,
    onAnswer?: (answer: AnswerTo<Type>) => void,
  ): Promise<AnswerTo<Type>> {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw lost();
      const reqId = ++this.#lastReqId;
      this.#send(encodeJson({ ...message, reqId }));
      this.#pending.set(reqId, {
        type: message.type,
        answer: (received) => {
          // `#dispatch` has checked its type.
          const answer = received as AnswerTo<Type>;
          try {
            onAnswer?.(answer);
            resolve(answer);
          } catch (error) {
            this.log.listenerThrew(error);
            reject(error instanceof Error ? error : new Error(String(error)));
          }
        },
        fail: reject,
      });
    });
  }

  /** Returns a function that unsubscribes. What arrives for a ref without a listener is dropped. */
  subscribe(ref: Ref, listener: StreamListener): () => void {
    this.#streams.set(ref, listener);
    return () => this.#streams.delete(ref);
  }

  /** Makes the queue for the input of an attachment to the session `id`. */
  newInputQueue(id: string, credit: number, events: InputEvents): InputQueue {
    return new InputQueue(this.#blockedInput, id, credit, events);
  }

  /** Whether any input for the session `id` waits for credit. */
  holdsInput(id: string): boolean {
    return [...this.#blockedInput].some(({ sessionId }) => sessionId === id);
  }

  /**
   * Drops the input that the session's program hasn't read, here and on the machine. Ours goes at
   * once: otherwise the credit that comes back would send the end of a paste whose middle is gone.
   * Gives false if the machine can't drop its part, as an older daemon can't.
   */
  discardInput(id: string): Promise<boolean> {
    const answer = this.request({ type: "discardInput", id });
    for (const queue of [...this.#blockedInput]) if (queue.sessionId === id) queue.discard();
    return answer.then(
      () => true,
      () => false,
    );
  }

  /**
   * Asks for the daemon's wall clock, which needs the `send` capability. It never rejects: without
   * an answer, the last reading is kept. A slow answer makes that clock seem behind, so a message
   * dated by it can seem older than it is, but never younger.
   */
  async readClock(): Promise<void> {
    const keep = ({ now }: AnswerTo<"clock">): void => void (this.#clockOffset = now - Date.now());
    await this.request({ type: "clock" }, keep).catch(() => {});
  }

  /** The time on the daemon's clock, in Unix milliseconds. Undefined until `readClock` succeeds. */
  daemonTime(): number | undefined {
    return this.#clockOffset === undefined ? undefined : Date.now() + this.#clockOffset;
  }

  /** Stops receiving until `resumed` resolves. */
  pause(resumed: Promise<void>): void {
    this.#paused = resumed;
  }

  /** Closes the transport. Unanswered requests and open streams are told that they are lost. */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.transport.close();
    for (const pending of this.#pending.values()) pending.fail(lost());
    for (const listener of this.#streams.values()) this.#guarded(() => listener.lost());
    this.#pending.clear();
    this.#streams.clear();
  }

  #end(cause: Cause): void {
    if (this.#closed) return;
    // The observer is told first, so that whoever retries on `lost` waits for the next channel.
    this.#guarded(() => this.observer.ended(cause));
    this.close();
  }

  #send(message: Joined): void {
    if (message.bytes.length > limits.MESSAGE) {
      throw new WireError("too_large", `A message may hold at most ${limits.MESSAGE >> 20} MiB.`);
    }
    if (this.#closed) return;
    this.observer.sent(message.bytes.length);
    this.#write(message);
  }

  #write(message: Joined): void {
    for (const record of split(message)) {
      const sealed = this.ciphers.sending.encrypt(record);
      this.#lastWrite = this.#lastWrite
        .then(async () => this.transport.send(await sealed))
        .catch(() => this.#end("dropped"));
    }
  }

  async #receive(): Promise<void> {
    while (!this.#closed) {
      const record = await this.ciphers.receiving.decrypt(await this.transport.receive());
      if (this.#closed) return;
      this.#guarded(() => this.observer.received());
      const joined = await this.joiner.push(record);
      if (!joined || this.#closed) continue;
      if (joined.binary) this.#dispatchFrame(decodeFrame(joined.bytes));
      else this.#dispatch(parseJson(joined.bytes) as DaemonMessage);
      await this.#paused;
    }
  }

  #dispatchFrame({ type, ref, payload }: Frame): void {
    if (type !== FRAME_TYPES.output && type !== FRAME_TYPES.fileChunk) {
      throw new Disconnected("garbled", "a bad frame");
    }
    const consumed = (): void => {
      this.#consumedBytes += payload.length;
      queueMicrotask(() => this.#acknowledge());
    };
    const taken = this.#guarded(() => this.#streams.get(ref)?.data(payload));
    Promise.resolve(taken).then(consumed, (error: unknown) => {
      this.log.listenerThrew(error);
      consumed();
    });
  }

  #acknowledge(): void {
    if (this.#closed || this.#acknowledgedBytes === this.#consumedBytes) return;
    this.#acknowledgedBytes = this.#consumedBytes;
    this.#write(encodeJson({ type: "ack", bytes: this.#consumedBytes }));
  }

  /** A newer daemon may send types and fields that the app doesn't know. Listeners ignore them. */
  #dispatch(message: DaemonMessage & { reqId?: number }): void {
    const { reqId = 0 } = message;
    const pending = this.#pending.get(reqId);
    if (message.type === "error") {
      // A newer daemon sends this if it no longer speaks the version in our `hello`.
      if (message.code === "version") throw new Disconnected("appOutdated");
      this.#pending.delete(reqId);
      this.log.requestFailed(pending?.type, message.code);
      if (pending) pending.fail(new WireError(message.code, message.msg));
      else this.#guarded(() => this.observer.message(message));
      return;
    }
    this.#pending.delete(reqId);
    if (message.type === "welcome") {
      checkVersion(message);
      this.#welcome = message;
    }
    if (!("ref" in message)) this.#guarded(() => this.observer.message(message));
    else if (!pending) this.#guarded(() => this.#streams.get(message.ref)?.message(message));
    if (pending) this.#answer(pending, message);
  }

  #answer(pending: PendingRequest, message: DaemonMessage): void {
    if (message.type === ANSWERS[pending.type]) return pending.answer(message);
    this.log.requestFailed(pending.type, "bad_answer");
    const text = "The machine gave an answer that this app does not understand.";
    pending.fail(new WireError("bad_answer", text));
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

/** The daemon picks the version, and an older daemon can't know which ones the app has dropped. */
function checkVersion({ version }: Welcome): void {
  if (version < OLDEST_WIRE_VERSION) throw new Disconnected("daemonOutdated");
  if (version > WIRE_VERSION) throw new Disconnected("appOutdated");
}

function encodeJson(message: ClientMessage & { reqId?: number }): Joined {
  return { binary: false, bytes: utf8(JSON.stringify(message)) };
}
