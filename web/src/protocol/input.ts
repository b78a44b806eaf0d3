/** An attachment's input, sent no faster than the daemon grants credit. */

import type { Bytes } from "./bytes";

/** Small enough that an acknowledgement or a ping never waits long behind a paste. */
const FRAME = 16 << 10;

export class InputQueue {
  readonly #waiting: Bytes[] = [];
  #sent = 0;
  #written = 0;

  constructor(
    private credit: number,
    private readonly send: (payload: Bytes) => void,
  ) {}

  /** Whether some input still waits for credit. */
  get heldBack(): boolean {
    return this.#waiting.length > 0;
  }

  /** Whether some input has not been seen to reach the terminal. */
  get unconfirmed(): boolean {
    return this.heldBack || this.#written < this.#sent;
  }

  push(bytes: Bytes): void {
    if (bytes.length > 0) this.#waiting.push(bytes);
    this.#flush();
  }

  acknowledge(seq: number, credit: number): void {
    this.#written = seq;
    this.credit = credit;
    this.#flush();
  }

  #flush(): void {
    for (let next; this.#sent < this.credit && (next = this.#waiting.shift());) {
      const payload = next.subarray(0, Math.min(FRAME, this.credit - this.#sent));
      if (payload.length < next.length) this.#waiting.unshift(next.subarray(payload.length));
      this.#sent += payload.length;
      this.send(payload);
    }
  }
}
