/**
 * Decides whether a control has been in its place for long enough that a tap was meant for it.
 *
 * A control that comes by itself, as an agent's question does, can slide under a finger that is
 * already on its way to something else. So it takes no tap for a moment after it has appeared,
 * changed or moved. Scrolling doesn't count as moving, because the user does that.
 */

/** Long enough to notice a change and hold back a tap. */
export const STEADY_MS = 700;

/** Where a control is. */
export interface Placement {
  /** Its box on the display. */
  onDisplay: string;
  /** Its place in the scrolled content around it, and that content's size. Scrolling keeps both. */
  inContent: string;
}

/** Follows one control for as long as it means the same. Times are in milliseconds, on any one clock. */
export class Steadiness {
  #last?: Placement;
  #since = Infinity;

  /** Records where the control is at the time `now`, or that it can't be seen. */
  observe(placement: Placement | undefined, now: number): void {
    const last = this.#last;
    this.#last = placement;
    if (!placement) this.#since = Infinity;
    else if (placement.onDisplay !== last?.onDisplay && placement.inContent !== last?.inContent) {
      this.#since = now;
    }
  }

  /** Whether a press that began at this time counts. */
  takesPressFrom(time: number): boolean {
    return time >= this.#since + STEADY_MS;
  }
}
