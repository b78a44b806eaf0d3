/** A machine's second channel, so that a lost packet of a file never delays a key. */

import type { Channel, StreamListener } from "../../protocol/channel";
import type { AnswerTo, ClientMessage, RequestOf, RequestType } from "../../protocol/messages";
import { ReconnectingChannel } from "../reconnecting-channel";
import type { OpenChannel } from "../open-channel";
import type { ReadQueue } from "./reads";

/** A pong can wait behind a whole chunk here. */
const PATIENCE_MS = 8000;

/** Dials on the first request, and from then on redials by itself. */
export class FileChannel {
  /** Made by `readQueueOf` on first use, so that its code is not loaded before a terminal. */
  readQueue?: ReadQueue;
  #connection?: ReconnectingChannel;

  constructor(private readonly open: OpenChannel) {}

  /**
   * Waits for the channel, and rejects with a `WireError`. `onAnswer` runs before any later frame
   * is dispatched, which makes it the place to subscribe.
   */
  async request<Type extends RequestType>(
    message: RequestOf<Type>,
    onAnswer?: (answer: AnswerTo<Type>) => void,
  ): Promise<AnswerTo<Type>> {
    return (await this.ready()).request(message, onAnswer);
  }

  ready(): Promise<Channel> {
    this.#connection ??= new ReconnectingChannel(this.open, PATIENCE_MS);
    return this.#connection.ready();
  }

  /** Refs die with their channel: after `lost`, a listener's ref must not be used again. */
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

  pause(over: Promise<void>): void {
    this.#connection?.channel.peek()?.pause(over);
  }

  wake(): void {
    this.#connection?.wake();
  }

  stop(): void {
    this.#connection?.stop();
  }
}
