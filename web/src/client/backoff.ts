/** How long to wait before trying again. It sets no timer and reads no clock: callers do the waiting. */

/** The waits of one kind of retry, in milliseconds. */
export interface BackoffPolicy {
  /** The wait after the first failure. */
  firstMs: number;
  /** How much longer the second wait is than the first. Each later increase is twice the last. */
  stepMs: number;
  maxMs: number;
  /** The largest share of a wait that is taken off at random, so that devices don't retry in step. */
  jitter: number;
}

/** Gives the wait after each of a run of failures. */
export class Backoff {
  #waitMs: number;
  #stepMs: number;

  /** `random` returns a number from 0 up to 1. */
  constructor(
    private readonly policy: BackoffPolicy,
    private readonly random: () => number = Math.random,
  ) {
    this.#waitMs = policy.firstMs;
    this.#stepMs = policy.stepMs;
  }

  /** A back-off that always waits for the same time. */
  static constant(ms: number): Backoff {
    return new Backoff({ firstMs: ms, stepMs: 0, maxMs: ms, jitter: 0 });
  }

  /** Counts a failure, and returns the milliseconds to wait before the next attempt. */
  next(): number {
    const waitMs = this.#waitMs;
    this.#waitMs = Math.min(this.policy.maxMs, waitMs + this.#stepMs);
    this.#stepMs *= 2;
    return waitMs * (1 - this.policy.jitter * this.random());
  }

  /** Forgets the failures so far. */
  reset(): void {
    this.#waitMs = this.policy.firstMs;
    this.#stepMs = this.policy.stepMs;
  }
}
