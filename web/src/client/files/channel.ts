/** A machine's second channel, so that a lost packet of a file never delays a key. */

import type { Channel, RefListener } from "../../protocol/channel";
import type { Message } from "../../protocol/messages";
import { Line } from "../reconnecting-channel";
import type { Open } from "../open-channel";

/** A pong can wait behind a whole chunk here. */
const PATIENCE_MS = 8000;

/** Dials on the first request, and from then on redials by itself. */
export class FileChannel {
  #line?: Line;

  constructor(private readonly open: Open) {}

  /**
   * Waits for the channel, and rejects with a `WireError`. `onAnswer` runs before any later frame
   * is dispatched, which makes it the place to subscribe.
   */
  async request<A = Message>(message: Message, onAnswer?: (answer: A) => void): Promise<A> {
    return (await this.ready()).request(message, onAnswer);
  }

  ready(): Promise<Channel> {
    this.#line ??= new Line(this.open, PATIENCE_MS);
    return this.#line.ready();
  }

  /** Refs die with their channel: after `lost`, a listener's ref must not be used again. */
  subscribe<M>(ref: number, listener: RefListener<M>): () => void {
    const channel = this.#line?.channel.peek();
    if (channel) return channel.subscribe(ref, listener);
    listener.lost();
    return () => {};
  }

  /** Sends on the channel that is open now, if there is one. */
  send<M extends Message>(message: M): void {
    this.#line?.channel.peek()?.send(message);
  }

  pause(over: Promise<void>): void {
    this.#line?.channel.peek()?.pause(over);
  }

  wake(): void {
    this.#line?.wake();
  }

  stop(): void {
    this.#line?.stop();
  }
}
