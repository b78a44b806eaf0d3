/**
 * How much of an upload may be in flight: enough to fill the link, and little more. What is more
 * sits in the phone's send queue, where every key would wait behind it.
 */

const WINDOW = { least: 8 << 10, first: 16 << 10, most: 1 << 20 };
const FRAME = { least: 2 << 10, most: 32 << 10, perWindow: 8 };
/** The queue that is aimed for, as a share of the bare round trip, and at the least. */
const QUEUE = { share: 0.4, leastMs: 20 };

export class SendWindow {
  #size = WINDOW.first;
  #sent = 0;
  #acknowledged = 0;
  readonly #inFlight: { end: number; sentAt: number }[] = [];
  #bareMs: number;
  /** A lost packet delays many frames, but only a queue delays all the frames of a round. */
  #round = { end: 0, quickestMs: Infinity };

  /** Starts from the round trip of the request that opened the upload. */
  constructor(roundTripMs: number) {
    this.#bareMs = roundTripMs;
  }

  /** The size of the frame that may be sent now, or 0. */
  get room(): number {
    const frame = Math.floor(clamp(this.#size / FRAME.perWindow, FRAME));
    return this.#sent - this.#acknowledged + frame <= this.#size ? frame : 0;
  }

  sent(bytes: number, now: number): void {
    this.#sent += bytes;
    this.#inFlight.push({ end: this.#sent, sentAt: now });
  }

  acknowledged(seq: number, now: number): void {
    this.#acknowledged = seq;
    while (this.#inFlight[0] && this.#inFlight[0].end <= seq) {
      this.#round.quickestMs = Math.min(this.#round.quickestMs, now - this.#inFlight[0].sentAt);
      this.#inFlight.shift();
    }
    const { end, quickestMs } = this.#round;
    if (seq <= end || quickestMs === Infinity) return;
    this.#bareMs = Math.min(this.#bareMs, quickestMs);
    const targetMs = this.#bareMs + Math.max(QUEUE.leastMs, this.#bareMs * QUEUE.share);
    // Half a step, because a change shows only a round later.
    const factor = clamp(Math.sqrt(targetMs / quickestMs), { least: 0.7, most: 2 });
    this.#size = clamp(this.#size * factor, WINDOW);
    this.#round = { end: this.#sent, quickestMs: Infinity };
  }
}

const clamp = (value: number, { least, most }: { least: number; most: number }): number =>
  Math.min(most, Math.max(least, value));
