/** An attachment's input, sent no faster than the daemon grants credit. */

import { type Bytes, utf8 } from "./bytes";
import { SendCredit } from "./credit";

/** Small enough that an acknowledgement or a ping never waits long behind a paste. */
const MAX_FRAME_BYTES = 16 << 10;
/** Ctrl-C, Ctrl-Z and Ctrl-\. */
const INTERRUPTS = [0x03, 0x1a, 0x1c];
const PASTE_END = utf8("\x1b[201~");

/** What an `InputQueue` asks of its attachment, and tells it. */
export interface InputEvents {
  /** Sends one input frame. */
  send(payload: Bytes): void;
  /** Input has begun to wait for credit, or no longer does. */
  holding(held: boolean): void;
  /** The waiting input has been dropped, at the request of this device or another. */
  discarded(): void;
}

/** Whether these bytes are a single key that sends the program a signal. */
export const isInterrupt = (bytes: Bytes): boolean =>
  bytes.length === 1 && INTERRUPTS.includes(bytes[0] ?? 0);

/** Splits input into frames, and holds back what the credit does not cover yet. */
export class InputQueue {
  #waiting: Bytes[] = [];
  readonly #credit: SendCredit;
  #written = 0;

  constructor(
    /** The channel's queues in which input waits. This one is in the set whenever `heldBack`. */
    private readonly blocked: Set<InputQueue>,
    readonly sessionId: string,
    credit: number,
    private readonly events: InputEvents,
  ) {
    this.#credit = new SendCredit(credit);
  }

  /** Whether some input still waits for credit. */
  get heldBack(): boolean {
    return this.#waiting.length > 0;
  }

  /** Whether some input has not been seen to reach the terminal. */
  get unconfirmed(): boolean {
    return this.heldBack || this.#written < this.#credit.sent;
  }

  /** Queues input, and sends as much as the credit allows. */
  push(bytes: Bytes): void {
    if (bytes.length > 0) this.#waiting.push(bytes);
    this.#flush();
  }

  /** Takes an `inputAck`: the terminal has `seq` bytes, and `credit` in all may be sent. */
  acknowledge(seq: number, credit: number): void {
    this.#written = seq;
    this.#credit.grant(credit);
    this.#flush();
  }

  /**
   * Drops the waiting input. A bracketed paste still gets its end marker, or the program would take
   * later keys for more of the paste.
   */
  discard(): void {
    const bracketed = this.#waiting.some(endsPaste);
    this.#waiting = bracketed ? [PASTE_END] : [];
    this.events.discarded();
    this.#flush();
  }

  /**
   * Takes an `inputDiscarded`. The machine has dropped the middle of a paste, so the rest of it is
   * dropped too. An interrupt key, and what was typed after it, is still sent.
   */
  onDiscarded(): void {
    const key = this.#waiting.findIndex(isInterrupt);
    this.#waiting = key < 0 ? [] : this.#waiting.slice(key);
    this.events.discarded();
    this.#flush();
  }

  /**
   * Drops the waiting input once the session or the channel has ended. Returns whether there was
   * any.
   */
  abandon(): boolean {
    const { heldBack } = this;
    this.#waiting = [];
    this.#flush();
    return heldBack;
  }

  #flush(): void {
    for (let next; this.#credit.available > 0 && (next = this.#waiting.shift());) {
      const payload = next.subarray(0, this.#credit.take(Math.min(MAX_FRAME_BYTES, next.length)));
      if (payload.length < next.length) this.#waiting.unshift(next.subarray(payload.length));
      this.events.send(payload);
    }
    if (this.heldBack === this.blocked.has(this)) return;
    if (!this.blocked.delete(this)) this.blocked.add(this);
    this.events.holding(this.heldBack);
  }
}

const endsPaste = (bytes: Bytes): boolean =>
  PASTE_END.every((byte, index) => bytes.at(index - PASTE_END.length) === byte);
