/**
 * Keeps one channel to a machine open, and says truthfully how that is going.
 *
 * A channel that falls silent is not closed: a second is dialled beside it, and whichever shows
 * life first is kept. So a dead socket costs one dial, and a slow link costs nothing.
 */

import { batch, signal } from "@preact/signals";
import type { Channel, ChannelObserver } from "../protocol/channel";
import {
  type Cause,
  FINAL_MESSAGES,
  type FinalCause,
  WireError,
  causeOf,
  lost,
} from "../protocol/errors";
import type { Message } from "../protocol/messages";
import { Backoff, type BackoffPolicy } from "./backoff";
import type { OpenChannel } from "./open-channel";

export type ConnectionState = "connecting" | "online" | "stalled" | Cause;

/** Silence on an idle channel before a ping; proxies drop a WebSocket after 60 s. */
const IDLE_MS = 15_000;
/** Silence after something was sent, which a busy program may rightly leave unanswered. */
const EXPECT_MS = 700;
/** Silence after waking, when the socket is more likely dead than slow. */
const WAKE_MS = 700;
const DIAL_MS = 10_000;
const REDIAL: BackoffPolicy = { firstMs: 0, stepMs: 250, maxMs: 5000, jitter: 0.5 };
/** A channel that lasted this long was healthy, so the next is dialled without delay. */
const STABLE_MS = 3000;
/** The slowest upload that is still waited for. */
const BYTES_PER_MS = 8;

export const isFinal = (state: ConnectionState): state is FinalCause =>
  state === "revoked" || state === "unknown" || state === "expired";

type Timer = ReturnType<typeof setTimeout>;

export class ReconnectingChannel {
  readonly state = signal<ConnectionState>("connecting");
  readonly channel = signal<Channel | undefined>(undefined);

  #dialling?: AbortController;
  #retry?: Timer;
  #watch?: Timer;
  readonly #backoff = new Backoff(REDIAL);
  #openedAt = 0;
  #unanswered = 0;
  #expecting = false;
  #stopped = false;
  #waiting: { resolve(channel: Channel): void; reject(error: Error): void }[] = [];

  constructor(
    private readonly open: OpenChannel,
    /** How long a ping may go unanswered before the channel counts as stalled. */
    private readonly patienceMs: number,
    private readonly onMessage?: (message: Message) => void,
  ) {
    this.#dial();
  }

  /** The channel, once there is one. If there never will be, rejects with the reason. */
  ready(): Promise<Channel> {
    const channel = this.channel.peek();
    if (channel) return Promise.resolve(channel);
    if (this.#stopped) return Promise.reject(this.#whyStopped());
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /** The page or the network is back, so nothing that was known about the channel holds. */
  wake(): void {
    if (this.#stopped) return;
    this.#backoff.reset();
    if (this.channel.peek()) this.#probe(WAKE_MS);
    // A pong takes one round trip and a dial several, so a live channel wins this race.
    this.#dial();
  }

  stop(): void {
    this.#stopped = true;
    this.#cancelDial();
    this.#replace(undefined);
    for (const waiter of this.#waiting.splice(0)) waiter.reject(this.#whyStopped());
  }

  #whyStopped(): WireError {
    const state = this.state.peek();
    return isFinal(state) ? new WireError(state, FINAL_MESSAGES[state]) : lost();
  }

  #dial(): void {
    this.#cancelDial();
    const attempt = (this.#dialling = new AbortController());
    const fail = (cause: Cause): void => {
      if (this.#dialling !== attempt) return;
      // A spare dial that fails says nothing about a channel that has not yet stalled.
      if (this.state.peek() === "online") this.#cancelDial();
      else this.#fail(cause);
    };
    this.#retry = setTimeout(() => fail("relayDown"), DIAL_MS);
    this.open(this.#observer(), attempt.signal).then(
      (channel) => (this.#dialling === attempt ? this.#adopt(channel) : channel.close()),
      (error: unknown) => fail(causeOf(error)),
    );
  }

  #cancelDial(): void {
    clearTimeout(this.#retry);
    this.#dialling?.abort();
    this.#dialling = undefined;
  }

  #adopt(channel: Channel): void {
    this.#dialling = undefined;
    this.#openedAt = Date.now();
    batch(() => {
      this.#replace(channel);
      this.#heard();
    });
    for (const waiter of this.#waiting.splice(0)) waiter.resolve(channel);
  }

  #fail(cause: Cause): void {
    if (this.channel.peek() && Date.now() - this.#openedAt > STABLE_MS) this.#backoff.reset();
    this.#cancelDial();
    batch(() => {
      this.#replace(undefined);
      this.state.value = cause;
    });
    if (isFinal(cause)) return this.stop();
    this.#retry = setTimeout(() => this.#dial(), this.#backoff.next());
  }

  #replace(channel: Channel | undefined): void {
    clearTimeout(this.#watch);
    const old = this.channel.peek();
    batch(() => {
      this.channel.value = channel;
      old?.close();
    });
  }

  #observer(): ChannelObserver {
    return {
      asked: (bytes) => this.#asked(bytes),
      heard: () => this.#heard(),
      message: (message) => this.onMessage?.(message),
      ended: (cause) => this.#fail(cause),
    };
  }

  #asked(bytes: number): void {
    this.#unanswered += bytes;
    if (this.#expecting || !this.channel.peek()) return;
    this.#expecting = true;
    this.#after(EXPECT_MS, () => this.#probe(this.patienceMs));
  }

  #heard(): void {
    this.#cancelDial();
    this.#unanswered = 0;
    this.#expecting = false;
    this.#after(IDLE_MS, () => this.#probe(this.patienceMs));
    this.state.value = "online";
  }

  #probe(patienceMs: number): void {
    this.#expecting = true;
    this.channel.peek()?.send({ type: "ping" });
    this.#after(patienceMs + this.#unanswered / BYTES_PER_MS, () => {
      this.state.value = "stalled";
      if (!this.#dialling) this.#dial();
    });
  }

  #after(ms: number, action: () => void): void {
    clearTimeout(this.#watch);
    this.#watch = setTimeout(action, ms);
  }
}
