/**
 * Keeps one channel to a machine open, and reports the state of the connection.
 *
 * A phone's socket often dies without any event, and then looks just like a slow link. So a channel
 * that falls silent is pinged, and if the pong is late the state becomes `stalled`. The channel is
 * not closed: a second one is dialled beside it, and whichever receives something first is kept. A
 * dead socket then costs one dial, and a slow link loses nothing.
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
import type { DaemonMessage } from "../protocol/messages";
import { Backoff, type BackoffPolicy } from "./backoff";
import type { OpenChannel } from "./open-channel";

/** `stalled`: there is a channel, but its pong is late. A `Cause`: why there is no channel. */
export type ConnectionState = "connecting" | "online" | "stalled" | Cause;

/** An idle channel is pinged after this long, because proxies drop a WebSocket after 60 s. */
const PING_WHEN_IDLE_MS = 15_000;
/** Silence after a send leads only to a ping: a busy program may rightly not answer a key. */
const PING_AFTER_SEND_MS = 700;
/** The wait for a pong after waking is short, since the socket is more likely dead than slow. */
const PONG_AFTER_WAKE_MS = 700;
const DIAL_TIMEOUT_MS = 10_000;
const REDIAL: BackoffPolicy = { firstMs: 0, stepMs: 250, maxMs: 5000, jitter: 0.5 };
/** A channel that lasted this long was healthy, so the back-off starts again when it ends. */
const STABLE_MS = 3000;
/** A ping waits behind what was sent before it, so its timeout grows as on a link this slow. */
const SLOWEST_BYTES_PER_MS = 8;

/** Whether the machine has rejected this device for good, so that nothing is dialled any more. */
export const isFinal = (state: ConnectionState): state is FinalCause =>
  state === "revoked" || state === "unknown" || state === "expired";

type Timer = ReturnType<typeof setTimeout>;

/** Dials when it is made, and again after each failure, until it is stopped. */
export class ReconnectingChannel {
  readonly state = signal<ConnectionState>("connecting");
  /** The current channel. It is still set while the state is `stalled`. */
  readonly channel = signal<Channel | undefined>(undefined);

  #dialling?: AbortController;
  /** The timeout of the dial under way, or else the wait before the next. */
  #dialTimer?: Timer;
  #silenceTimer?: Timer;
  readonly #backoff = new Backoff(REDIAL);
  #openedAt = 0;
  #unansweredBytes = 0;
  #expectingReply = false;
  #stopped = false;
  #waiters: { resolve(channel: Channel): void; reject(error: Error): void }[] = [];

  constructor(
    private readonly open: OpenChannel,
    /** How long a ping may go unanswered before the channel counts as stalled. */
    private readonly pongTimeoutMs: number,
    /** Gets what `ChannelObserver.message` gets, from each channel in turn. */
    private readonly onMessage?: (message: DaemonMessage) => void,
  ) {
    this.#dial();
  }

  /** The channel, once there is one. If there never will be, rejects with the reason. */
  ready(): Promise<Channel> {
    const channel = this.channel.peek();
    if (channel) return Promise.resolve(channel);
    if (this.#stopped) return Promise.reject(this.#whyStopped());
    return new Promise((resolve, reject) => this.#waiters.push({ resolve, reject }));
  }

  /** Call when the page or the network is back. Pings the channel, and dials a spare at once. */
  wake(): void {
    if (this.#stopped) return;
    this.#backoff.reset();
    if (this.channel.peek()) this.#ping(PONG_AFTER_WAKE_MS);
    // A pong takes one round trip and a dial several, so a live channel wins this race.
    this.#dial();
  }

  /** Closes the channel and dials another at once, as when the machine's relay has moved. */
  redial(): void {
    if (this.#stopped) return;
    this.#backoff.reset();
    batch(() => {
      this.#replace(undefined);
      this.state.value = "connecting";
    });
    this.#dial();
  }

  /** Closes the channel, and dials no other. */
  stop(): void {
    this.#stopped = true;
    this.#cancelDial();
    this.#replace(undefined);
    for (const waiter of this.#waiters.splice(0)) waiter.reject(this.#whyStopped());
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
      // If only a spare dial has failed, the current channel may be fine.
      if (this.state.peek() === "online") this.#cancelDial();
      else this.#fail(cause);
    };
    this.#dialTimer = setTimeout(() => fail("relayDown"), DIAL_TIMEOUT_MS);
    this.open(this.#observer(), attempt.signal).then(
      (channel) => (this.#dialling === attempt ? this.#adopt(channel) : channel.close()),
      (error: unknown) => fail(causeOf(error)),
    );
  }

  #cancelDial(): void {
    clearTimeout(this.#dialTimer);
    this.#dialling?.abort();
    this.#dialling = undefined;
  }

  #adopt(channel: Channel): void {
    this.#dialling = undefined;
    this.#openedAt = Date.now();
    batch(() => {
      this.#replace(channel);
      this.#onReceived();
    });
    for (const waiter of this.#waiters.splice(0)) waiter.resolve(channel);
  }

  #fail(cause: Cause): void {
    if (this.channel.peek() && Date.now() - this.#openedAt > STABLE_MS) this.#backoff.reset();
    this.#cancelDial();
    batch(() => {
      this.#replace(undefined);
      this.state.value = cause;
    });
    if (isFinal(cause)) return this.stop();
    this.#dialTimer = setTimeout(() => this.#dial(), this.#backoff.next());
  }

  #replace(channel: Channel | undefined): void {
    clearTimeout(this.#silenceTimer);
    const old = this.channel.peek();
    batch(() => {
      this.channel.value = channel;
      old?.close();
    });
  }

  #observer(): ChannelObserver {
    return {
      sent: (bytes) => this.#onSent(bytes),
      received: () => this.#onReceived(),
      message: (message) => this.onMessage?.(message),
      ended: (cause) => this.#fail(cause),
    };
  }

  #onSent(bytes: number): void {
    this.#unansweredBytes += bytes;
    if (this.#expectingReply || !this.channel.peek()) return;
    this.#expectingReply = true;
    this.#ifSilentFor(PING_AFTER_SEND_MS, () => this.#ping(this.pongTimeoutMs));
  }

  #onReceived(): void {
    this.#cancelDial();
    this.#unansweredBytes = 0;
    this.#expectingReply = false;
    this.#ifSilentFor(PING_WHEN_IDLE_MS, () => this.#ping(this.pongTimeoutMs));
    this.state.value = "online";
  }

  #ping(pongTimeoutMs: number): void {
    this.#expectingReply = true;
    this.channel.peek()?.send({ type: "ping" });
    this.#ifSilentFor(pongTimeoutMs + this.#unansweredBytes / SLOWEST_BYTES_PER_MS, () => {
      this.state.value = "stalled";
      if (!this.#dialling) this.#dial();
    });
  }

  /** Runs `action` unless something is received first. It replaces any earlier action. */
  #ifSilentFor(ms: number, action: () => void): void {
    clearTimeout(this.#silenceTimer);
    this.#silenceTimer = setTimeout(action, ms);
  }
}
