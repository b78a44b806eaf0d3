/** One attachment on one channel: writes a session's output to a screen, and sends input back. */

import type { ReadonlySignal } from "@preact/signals";
import type { Bytes } from "../../protocol/bytes";
import type { Channel } from "../../protocol/channel";
import { type WireError, lost } from "../../protocol/errors";
import { FRAME_TYPES } from "../../protocol/generated/constants";
import type { InputQueue } from "../../protocol/input";
import type {
  ClientMessageOf,
  StreamMessage,
  DaemonMessageOf,
  Exit,
  Size,
} from "../../protocol/messages";
import type { Screen } from "./screen";
import { reportWatching } from "./watching";

/** Why the rest of a paste that was held back will never be sent. */
export type PasteCut = "discarded" | "exited" | "disconnected";

/** What an attachment reports to its owner. */
export interface AttachmentEvents {
  /** The daemon has answered, so input can be sent. */
  opened?(): void;
  /** The screen has caught up with everything that has arrived. */
  painted(): void;
  /** Whether a snapshot may replace what the screen shows. If not, output is dropped from here. */
  mayRepaint?(): boolean;
  exited?(exit: Exit): void;
  /** Input has begun, or ceased, to wait for credit. Can be called after `detach` too. */
  holding?(held: boolean): void;
  /** The rest of a paste will never be sent. Can be called after `detach` too. */
  pasteCut?(why: PasteCut): void;
  /** The attachment is over. `inputInDoubt`: some input may not have arrived. */
  failed(error: WireError, inputInDoubt: boolean): void;
}

interface Snapshot {
  begin: DaemonMessageOf<"snapshotBegin">;
  chunks: Bytes[];
}

/** Attaches when it is made. It ends with `detach`, the session's exit or the channel. */
export class Attachment {
  #open?: { ref: number; input: InputQueue; unsubscribe(): void; stopWatching(): void };
  #snapshot?: Snapshot;
  #written: Promise<void> = Promise.resolve();
  #size?: Size;
  /** The offset of the next output to arrive. The screen can be ahead of it: see `moveTo`. */
  #offset = 0;
  #ended = false;
  #detached = false;

  constructor(
    readonly channel: Channel,
    public screen: Screen,
    request: Omit<ClientMessageOf<"attach">, "type" | "lastSeq">,
    /** Whether something hides the terminal, so that it doesn't count as watched. */
    private readonly covered: ReadonlySignal<boolean>,
    private readonly events: AttachmentEvents,
  ) {
    const { cols, rows } = request;
    if (cols && rows) this.#size = { cols, rows };
    const attach: ClientMessageOf<"attach"> = { type: "attach", ...request, lastSeq: screen.seq };
    channel
      .request(attach, (attached) => this.#begin(attached, request))
      .catch((error: WireError) => this.#fail(error));
  }

  /** Whether the daemon has answered, and the attachment has not ended since. */
  get acceptsInput(): boolean {
    return this.#open !== undefined && !this.#ended;
  }

  /** Whether some input has not yet been acknowledged. */
  get inputInDoubt(): boolean {
    return this.acceptsInput && this.#open?.input.unconfirmed === true;
  }

  /** Whether this attachment has a size. If so, typing gives the session that size again. */
  get sized(): boolean {
    return this.#size !== undefined;
  }

  /** Sends input, or queues it until there is credit. */
  send(bytes: Bytes): void {
    this.#open?.input.push(bytes);
  }

  /** Asks the session to take this size. */
  resize(size: Size): void {
    this.#size = size;
    if (this.#open && !this.#ended) {
      this.channel.send({ type: "resize", ref: this.#open.ref, ...size });
    }
  }

  /** Goes on in another screen that is at least as far. Output that it has already is skipped. */
  moveTo(screen: Screen): void {
    this.screen = screen;
    this.#track(screen.write(new Uint8Array()));
  }

  /** Ends the attachment. A paste that waits for credit is first sent to its end. */
  detach(): void {
    const open = this.#ended ? undefined : this.#open;
    this.#end();
    this.#detached = true;
    if (open?.input.heldBack) this.#detachAfter(open.ref, open.input);
    else if (open) this.channel.send({ type: "detach", ref: open.ref });
  }

  /** A paste that was cut short would leave the program waiting for its end. */
  #detachAfter(ref: number, input: InputQueue): void {
    const unsubscribe = this.channel.subscribe(ref, {
      data: () => {},
      message: (message) => {
        if (message.type === "inputAck") input.acknowledge(message.seq, message.credit);
        if (message.type === "inputDiscarded") input.onDiscarded();
        if (message.type === "exit") this.#abandonInput("exited");
        else if (input.unconfirmed) return;
        unsubscribe();
        this.channel.send({ type: "detach", ref });
      },
      lost: () => this.#abandonInput("disconnected") || this.events.failed(lost(), true),
    });
  }

  #abandonInput(why: PasteCut): boolean {
    const cut = this.#open?.input.abandon() ?? false;
    if (cut) this.events.pasteCut?.(why);
    return cut;
  }

  #end(): void {
    if (!this.#ended) this.#open?.stopWatching();
    this.#ended = true;
    this.#open?.unsubscribe();
  }

  #fail(error: WireError): void {
    if (this.#ended) return;
    const inputInDoubt = !this.#abandonInput("disconnected") && this.inputInDoubt;
    this.#end();
    this.events.failed(error, inputInDoubt);
  }

  #begin(attached: DaemonMessageOf<"attached">, asked: { id: string } & Partial<Size>): void {
    const { ref, head, credit, snapshot } = attached;
    if (this.#ended) return this.channel.send({ type: "detach", ref });
    this.#open = {
      ref,
      input: this.channel.newInputQueue(asked.id, credit, {
        send: (payload) => this.channel.sendFrame({ type: FRAME_TYPES.input, ref, payload }),
        holding: (held) => this.events.holding?.(held),
        discarded: () => this.events.pasteCut?.("discarded"),
      }),
      stopWatching: reportWatching(this.channel, ref, this.covered),
      unsubscribe: this.channel.subscribe(ref, {
        data: (bytes) => this.#output(bytes, head),
        message: (message) => this.#receive(message),
        lost: () => this.#fail(lost()),
      }),
    };
    const size = this.#size;
    if (size && (size.cols !== asked.cols || size.rows !== asked.rows)) this.resize(size);
    if (!snapshot) {
      this.#offset = attached.seq;
      this.screen.resize(attached);
      this.#track(this.#written);
    }
    this.events.opened?.();
  }

  /**
   * Takes output, and settles when it may be acknowledged. Output before `head` is from the past.
   */
  #output(bytes: Bytes, head: number): Promise<void> {
    const { screen } = this;
    // A snapshot is painted whole, so it never flickers and a cut leaves the old screen valid.
    if (this.#snapshot) this.#snapshot.chunks.push(bytes);
    else if (screen.seq !== undefined) {
      const unseen = bytes.subarray(screen.seq - this.#offset);
      const replayed = unseen.subarray(0, Math.max(0, head - screen.seq));
      const fresh = unseen.subarray(replayed.length);
      this.#offset += bytes.length;
      screen.seq += unseen.length;
      if (replayed.length > 0) this.#track(screen.replay(replayed));
      if (fresh.length > 0) this.#track(screen.write(fresh));
    }
    return this.#written;
  }

  #receive(message: StreamMessage): void {
    switch (message.type) {
      case "snapshotBegin":
        this.#snapshot = { begin: message, chunks: [] };
        break;
      case "snapshotEnd":
        if (this.#snapshot) this.#paint(this.#snapshot, message.seq);
        this.#snapshot = undefined;
        break;
      case "size":
        if (this.screen.seq !== this.#offset) break;
        this.screen.resize(message);
        this.#track(this.#written);
        break;
      case "inputAck":
        this.#open?.input.acknowledge(message.seq, message.credit);
        break;
      case "inputDiscarded":
        this.#open?.input.onDiscarded();
        break;
      case "exit":
        this.#end();
        this.#abandonInput("exited");
        this.events.exited?.(message);
    }
  }

  #paint({ begin, chunks }: Snapshot, seq: number): void {
    const { screen } = this;
    if (this.events.mayRepaint?.() === false) {
      screen.seq = undefined;
      return this.#track(this.#written);
    }
    screen.beginSnapshot(begin, seq);
    this.#offset = seq;
    for (const chunk of chunks) this.#track(screen.replay(chunk));
  }

  /** Reports `painted` once `writing` is done, unless more has been written by then. */
  #track(writing: Promise<void>): void {
    this.#written = writing;
    void writing.then(() => {
      if (this.#written === writing && !this.#detached) this.events.painted();
    });
  }
}
