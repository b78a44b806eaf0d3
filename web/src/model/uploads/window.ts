/**
 * Decides how much of an upload may be in flight.
 *
 * Too little wastes the link. Too much sits in the phone's send queue, where every key press would
 * wait behind it. So once per round trip we compare the quickest acknowledgement with the quickest
 * ever seen, which had no queue, and grow or shrink the window to keep the difference small.
 * That would take seconds to fill a fast link, so the window doubles until a round has met a queue.
 */

const WINDOW = { least: 8 << 10, first: 16 << 10, most: 1 << 20 };
const FRAME = { least: 2 << 10, most: 32 << 10, perWindow: 8 };
/**
 * The queueing delay to aim for: a share of the round trip without a queue, but at least `leastMs`.
 */
const QUEUE = { share: 0.4, leastMs: 20 };

/** The window of one upload. It is given the time, and does no I/O. */
export class SendWindow {
  #size = WINDOW.first;
  #starting = true;
  #sent = 0;
  #acknowledged = 0;
  readonly #inFlight: { bytes: number; end: number; sentAt: number }[] = [];
  #minRoundTripMs: number;
  /**
   * The quickest frame of a round is what counts: a lost packet delays many, but a queue delays
   * all.
   */
  #round = { end: 0, quickestMs: Infinity };

  /** Starts from the round trip of the request that opened the upload. */
  constructor(roundTripMs: number) {
    this.#minRoundTripMs = roundTripMs;
  }

  /** The size of the frame that may be sent now, or 0. */
  get room(): number {
    const frame = Math.floor(clamp(this.#size / FRAME.perWindow, FRAME));
    return this.#sent - this.#acknowledged + frame <= this.#size ? frame : 0;
  }

  /** Records that a frame of `bytes` has left. */
  sent(bytes: number, now: number): void {
    this.#sent += bytes;
    this.#inFlight.push({ bytes, end: this.#sent, sentAt: now });
  }

  /** Records that the daemon has the first `seq` bytes, and adjusts the window after each round. */
  acknowledged(seq: number, now: number): void {
    this.#acknowledged = seq;
    while (this.#inFlight[0] && this.#inFlight[0].end <= seq) {
      const { bytes, sentAt } = this.#inFlight[0];
      this.#round.quickestMs = Math.min(this.#round.quickestMs, now - sentAt);
      if (this.#starting && !this.#metQueue(now - sentAt)) {
        this.#size = clamp(this.#size + bytes, WINDOW);
      }
      this.#inFlight.shift();
    }
    const { end, quickestMs } = this.#round;
    if (seq <= end || quickestMs === Infinity) return;
    this.#minRoundTripMs = Math.min(this.#minRoundTripMs, quickestMs);
    this.#round = { end: this.#sent, quickestMs: Infinity };
    this.#starting &&= !this.#metQueue(quickestMs);
    if (this.#starting) return;
    // Half a step, because a change shows only a round later.
    const factor = clamp(Math.sqrt(this.#targetMs / quickestMs), { least: 0.5, most: 2 });
    this.#size = clamp(this.#size * factor, WINDOW);
  }

  get #targetMs(): number {
    return this.#minRoundTripMs + Math.max(QUEUE.leastMs, this.#minRoundTripMs * QUEUE.share);
  }

  #metQueue(roundTripMs: number): boolean {
    return roundTripMs > (this.#minRoundTripMs + this.#targetMs) / 2;
  }
}

const clamp = (value: number, { least, most }: { least: number; most: number }): number =>
  Math.min(most, Math.max(least, value));
