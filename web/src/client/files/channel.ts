/** A machine's second channel, so that a lost packet of a file never delays a key. */

import type { Channel, StreamListener } from "../../protocol/channel";
import type { AnswerTo, ClientMessage, RequestOf, RequestType } from "../../protocol/messages";
import { ReconnectingChannel } from "../reconnecting-channel";
import type { OpenChannel } from "../open-channel";
import type { ReadQueue } from "./reads";

/** Longer than on the main channel, because a pong can wait behind a whole chunk of a file. */
const PONG_TIMEOUT_MS = 8000;
/** These come before a read and have small answers, so they needn't wait for the dial. */
const LOOKUPS: RequestType[] = ["locate", "locateNames"];

/** Dials on the first request, and from then on redials by itself. */
export class FileChannel {
  /** Made by `readQueueOf` on first use, so that its code is not loaded before a terminal. */
  readQueue?: ReadQueue;
  #connection?: ReconnectingChannel;

  /** `main` gives the machine's main channel, while that is open and answers. */
  constructor(
    private readonly open: OpenChannel,
    private readonly main?: () => Channel | undefined,
  ) {}

  /**
   * Waits for the channel, and rejects with a `WireError`. `onAnswer` runs before any later frame
   * is dispatched, which makes it the place to subscribe.
   */
  async request<Type extends RequestType>(
    message: RequestOf<Type>,
    onAnswer?: (answer: AnswerTo<Type>) => void,
  ): Promise<AnswerTo<Type>> {
    const ready = this.ready();
    const isDialling = !this.#connection?.channel.peek();
    const standIn = isDialling && LOOKUPS.includes(message.type) ? this.main?.() : undefined;
    if (standIn) ready.catch(() => {});
    return (standIn ?? (await ready)).request(message, onAnswer);
  }

  /** The channel, once there is one. The first call dials it. */
  ready(): Promise<Channel> {
    this.#connection ??= new ReconnectingChannel(this.open, PONG_TIMEOUT_MS);
    return this.#connection.ready();
  }

  /** Listens to a stream. A ref is valid on one channel only, so don't use it after `lost`. */
  subscribe(ref: number, listener: StreamListener): () => void {
    const channel = this.#connection?.channel.peek();
    if (channel) return channel.subscribe(ref, listener);
    listener.lost();
    return () => {};
  }

  /** Sends on the channel that is open now, if there is one. */
  send(message: ClientMessage): void {
    this.#connection?.channel.peek()?.send(message);
  }

  /** Stops receiving until `resumed` resolves. */
  pause(resumed: Promise<void>): void {
    this.#connection?.channel.peek()?.pause(resumed);
  }

  /** Checks that the channel is alive, if it has been dialled. */
  wake(): void {
    this.#connection?.wake();
  }

  /** Replaces the channel, if it has been dialled. */
  redial(): void {
    this.#connection?.redial();
  }

  /** Closes the channel for good. */
  stop(): void {
    this.#connection?.stop();
  }
}
