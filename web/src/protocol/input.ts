/** An attachment's input, sent no faster than the daemon grants credit. */

import { type Bytes, utf8 } from "./bytes";
import type { Channel } from "./channel";
import { SendCredit } from "./credit";
import type { ClientMessage } from "./messages";

/** Small enough that an acknowledgement or a ping never waits long behind a paste. */
const FRAME = 16 << 10;
/** Ctrl-C, Ctrl-Z and Ctrl-\. */
const INTERRUPTS = [0x03, 0x1a, 0x1c];
const PASTE_END = utf8("\x1b[201~");

/** The queues that hold input back. One of them can outlive its attachment's screen. */
const holding = new Set<InputQueue>();

export interface InputEvents {
  send(payload: Bytes): void;
  /** Input has begun, or ceased, to be held back. */
  holding(held: boolean): void;
  /** What was held back has been dropped by `discardInput`. */
  discarded(): void;
}

export const isInterrupt = (bytes: Bytes): boolean =>
  bytes.length === 1 && INTERRUPTS.includes(bytes[0] ?? 0);

export const holdsInput = (channel: Channel, id: string): boolean =>
  queuesOf(channel, id).length > 0;

/**
 * Drops a session's input that the program hasn't read: first here, or the credit that comes back
 * would send the rest of a paste without its middle. False if the machine can't drop its share.
 */
export function discardInput(channel: Channel, id: string): Promise<boolean> {
  const request: ClientMessage = { type: "discardInput", id };
  const answer = channel.request(request);
  for (const queue of queuesOf(channel, id)) queue.discard();
  return answer.then(
    () => true,
    () => false,
  );
}

export class InputQueue {
  #waiting: Bytes[] = [];
  readonly #credit: SendCredit;
  #written = 0;

  constructor(
    readonly channel: Channel,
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

  push(bytes: Bytes): void {
    if (bytes.length > 0) this.#waiting.push(bytes);
    this.#flush();
  }

  acknowledge(seq: number, credit: number): void {
    this.#written = seq;
    this.#credit.grant(credit);
    this.#flush();
  }

  /** A bracketed paste still gets its end, or the program would take later keys for more of it. */
  discard(): void {
    const bracketed = this.#waiting.some(endsPaste);
    this.#waiting = bracketed ? [PASTE_END] : [];
    this.events.discarded();
    this.#flush();
  }

  /** The session has dropped a paste's middle, so its end must not follow. An interrupt key may. */
  onDiscarded(): void {
    const key = this.#waiting.findIndex(isInterrupt);
    this.#waiting = key < 0 ? [] : this.#waiting.slice(key);
    this.events.discarded();
    this.#flush();
  }

  /** For when the session or the channel has ended. Says whether anything was still held back. */
  abandon(): boolean {
    const { heldBack } = this;
    this.#waiting = [];
    this.#flush();
    return heldBack;
  }

  #flush(): void {
    for (let next; this.#credit.available > 0 && (next = this.#waiting.shift());) {
      const payload = next.subarray(0, this.#credit.take(Math.min(FRAME, next.length)));
      if (payload.length < next.length) this.#waiting.unshift(next.subarray(payload.length));
      this.events.send(payload);
    }
    if (this.heldBack === holding.has(this)) return;
    if (!holding.delete(this)) holding.add(this);
    this.events.holding(this.heldBack);
  }
}

const queuesOf = (channel: Channel, id: string): InputQueue[] =>
  [...holding].filter((queue) => queue.channel === channel && queue.sessionId === id);

const endsPaste = (bytes: Bytes): boolean =>
  PASTE_END.every((byte, index) => bytes.at(index - PASTE_END.length) === byte);
