/**
 * Keeps a screen showing one session, by attaching again on each new channel.
 *
 * A long history would delay the first paint, so the attachment asks only for the screen and a few
 * hundred lines. `HistoryReader` shows the rest. After a change of size the screen is renewed, since
 * xterm.js resizes a little unlike the holder: a second attachment fills a hidden screen, which then
 * replaces the shown one. The first attachment goes on, so the session's size and input stay with it.
 *
 * An older daemon or holder can't serve history in pages. There the hidden screen is filled with
 * the whole history, when the session is quiet or the user scrolls up.
 */

import { type Signal, effect, signal, untracked } from "@preact/signals";
import { Backoff } from "../../client/backoff";
import type { ReconnectingChannel } from "../../client/reconnecting-channel";
import type { Bytes } from "../../protocol/bytes";
import { supports } from "../../protocol/capabilities";
import type { Channel } from "../../protocol/channel";
import { isInterrupt } from "../../protocol/input";
import type { Exit, Size } from "../../protocol/messages";
import { Attachment, type AttachmentEvents, type PasteCut } from "./attachment";
import type { Screen } from "./screen";

/** What the owner of a `ReconnectingAttachment` provides, and what it is told. */
export interface AttachmentHost {
  /** Makes an empty screen, which is not yet shown. */
  newScreen(): Screen;
  /** Whether replacing the screen now would undo something, such as a selection. */
  busy(): boolean;
  /** Whether the user is working with the text on the screen, so that no snapshot may replace it. */
  inUse(): boolean;
  /** Keys were `dropped` for lack of a connection, or are `unconfirmed` after it broke. */
  inputLost(how: "dropped" | "unconfirmed"): void;
  /** A paste has begun, or ceased, to wait for the program to read. */
  holding(held: boolean): void;
  /**
   * The rest of a paste was dropped. `stuck`: an older daemon can't drop the part that it already
   * has, so the user's interrupt key waits behind that.
   */
  pasteCut(why: PasteCut | "stuck"): void;
}

/** `live` once the screen has caught up, and `gone` if the daemon knows no such session. */
export type Phase = "attaching" | "live" | "gone";

/** The lines of history that come with the first snapshot. */
const FIRST_HISTORY = 200;
/** The screen is renewed this long after a change of size, which is often followed by more. */
const RENEW_MS = 500;
/** A screen with more rows is renewed too, to free memory, and since positions are counted in it. */
const MAX_LIVE_ROWS = 10_000;
/** Without pages, the whole history is fetched once the session has been quiet for this long. */
const QUIET_MS = 1500;
/** How long a key may wait for an attachment. Any later, it could land in another command. */
const KEY_LIFETIME_MS = 1500;
const RETRY = Backoff.constant(2000);

type Timer = ReturnType<typeof setTimeout>;

/** Is attached only while `watch` says so, and keeps its screen in between. */
export class ReconnectingAttachment {
  /** The screen to show. It is replaced when a fresh one has been fetched. */
  readonly screen: Signal<Screen>;
  readonly phase = signal<Phase>("attaching");
  /** How the session's program ended, once it has. */
  readonly exit = signal<Exit | undefined>(undefined);
  /** The daemon's reason for refusing to attach, while that is retried. */
  readonly refusal = signal<string | undefined>(undefined);
  /** The session has ended and left no screen to show, as when its holder has vanished. */
  readonly blank = signal(false);
  /** The session serves its history in pages, and searches it. An older daemon or holder can't. */
  readonly paged = signal(false);
  /** The current channel, if `paged`. */
  readonly historyChannel = signal<Channel | undefined>(undefined);
  /** Counts the times that the screen has caught up with new output. */
  readonly paints = signal(0);
  /** A hidden screen is being filled with the whole history. */
  readonly fetchingHistory = signal(false);
  /** Set while something hides the terminal. Output goes on, but the session may push. */
  readonly covered = signal(false);

  readonly #watched = signal(false);
  readonly #stopFollowing: () => void;
  #size?: Size;
  #shown?: Attachment;
  #hidden?: Attachment;
  #hiddenReady = false;
  #keys: Bytes[] = [];
  #keyTimer?: Timer;
  #retryTimer?: Timer;
  #renewTimer?: Timer;

  constructor(
    private readonly connection: Pick<ReconnectingChannel, "channel" | "state">,
    readonly id: string,
    private readonly host: AttachmentHost,
  ) {
    this.screen = signal(host.newScreen());
    this.#stopFollowing = effect(() => {
      const channel = this.#watched.value ? connection.channel.value : undefined;
      const online = connection.state.value === "online";
      untracked(() => {
        if (channel !== this.#shown?.channel) this.#attach(channel);
        if (online) this.#sendKeys();
      });
    });
  }

  /** Attaches or detaches. Detaching gives the session's size back to its other viewers. */
  watch(watched: boolean): void {
    this.#watched.value = watched;
  }

  /** Sets the size that the session should have, on this channel and later ones. */
  resize(size: Size): void {
    this.#size = size;
    this.#shown?.resize(size);
    this.#rewrapIfEnded();
  }

  /**
   * Gives the session's size back to its other viewers, and goes on watching. Only a new attachment
   * can be without a size.
   */
  releaseSize(): void {
    this.#size = undefined;
    if (this.#shown?.sized) this.#attach(this.#shown.channel);
  }

  /** Sends keys. Without an attachment they wait briefly, and are then dropped. */
  type(bytes: Bytes): void {
    if (this.exit.peek() || this.phase.peek() === "gone") return;
    this.#keys.push(bytes);
    this.#keyTimer ??= setTimeout(() => {
      this.#keyTimer = undefined;
      this.#keys = [];
      this.host.inputLost("dropped");
    }, KEY_LIFETIME_MS);
    this.#sendKeys();
  }

  /** Drops the input that the program hasn't read, without interrupting the program. */
  dropPaste(): void {
    if (this.#shown) void this.#shown.channel.discardInput(this.id);
  }

  /**
   * Call when the view is back at the end: output may have been dropped while it was scrolled up.
   */
  catchUp(): void {
    const held = this.phase.peek() === "live" && this.screen.peek().seq === undefined;
    if (held) this.#attach(this.#shown?.channel);
  }

  /** Starts to fetch more history into the screen: `lines`, or all if there are no pages. */
  fetchHistory(lines = FIRST_HISTORY): void {
    const screen = this.screen.peek();
    const short = screen.omitted > 0 && screen.terminal.buffer.normal.baseY < lines;
    if (this.paged.peek() ? short : screen.incomplete) this.#fillHidden(lines);
  }

  /** Detaches, and frees the screen. */
  dispose(): void {
    this.#stopFollowing();
    this.#attach(undefined);
    clearTimeout(this.#keyTimer);
    this.screen.peek().dispose();
  }

  #attach(channel: Channel | undefined): void {
    clearTimeout(this.#retryTimer);
    this.#cancelRenewal();
    this.#dropHidden();
    const old = this.#shown;
    this.#shown = undefined;
    if (old?.channel.closed && old.inputInDoubt) this.host.inputLost("unconfirmed");
    if (this.phase.peek() === "gone") return;
    this.phase.value = "attaching";
    if (channel) {
      const request = { id: this.id, history: FIRST_HISTORY, ...this.#size };
      this.#shown = new Attachment(
        channel,
        this.screen.peek(),
        request,
        this.covered,
        this.#events(),
      );
    }
    old?.detach();
    this.#noteHistoryChannel();
  }

  #events(): AttachmentEvents {
    return {
      opened: () => {
        this.#noteHistoryChannel();
        this.#sendKeys();
      },
      painted: () => {
        this.phase.value = "live";
        this.refusal.value = undefined;
        if (this.exit.peek()) this.blank.value = this.screen.peek().empty;
        this.#noteHistoryChannel();
        this.#swapIfReady();
        this.#rewrapIfEnded();
        this.#renewSoon();
        this.paints.value++;
      },
      mayRepaint: () => {
        // Someone who has scrolled back is reading, and a snapshot would take the text away.
        const reading = this.screen.peek().linesBack > 0 || this.host.inUse();
        if (reading) {
          this.phase.value = "live";
          this.#dropHidden();
        }
        return !reading;
      },
      exited: (exit) => {
        this.exit.value = exit;
        // No snapshot follows an exit, so whatever is on the screen is all that there will be.
        this.blank.value = this.screen.peek().empty;
        this.phase.value = "live";
        this.#rewrapIfEnded();
      },
      holding: (held) => this.host.holding(held),
      pasteCut: (why) => this.host.pasteCut(why),
      failed: ({ code, message }, inputInDoubt) => {
        if (inputInDoubt) this.host.inputLost("unconfirmed");
        if (code === "not_found") this.phase.value = "gone";
        else if (code !== "lost") {
          this.refusal.value = message;
          this.#retryTimer = setTimeout(() => this.#attach(this.#shown?.channel), RETRY.next());
        }
      },
    };
  }

  #sendKeys(): void {
    const shown = this.#shown;
    if (this.#keys.length === 0) return;
    if (!shown?.acceptsInput || this.connection.state.peek() !== "online") return;
    clearTimeout(this.#keyTimer);
    this.#keyTimer = undefined;
    if (!shown.sized && this.#size) shown.resize(this.#size);
    for (const key of this.#keys.splice(0)) {
      // An interrupt can't wait its turn behind a paste that the program isn't reading.
      if (isInterrupt(key) && shown.channel.holdsInput(this.id)) void this.#discard(shown.channel);
      shown.send(key);
    }
  }

  async #discard(channel: Channel): Promise<void> {
    const done = await channel.discardInput(this.id);
    if (!done && !channel.closed && channel.holdsInput(this.id)) this.host.pasteCut("stuck");
  }

  #noteHistoryChannel(): void {
    const channel = this.#shown?.channel;
    if (channel?.welcome) {
      const { top } = this.screen.peek();
      this.paged.value = top !== undefined && supports(channel.welcome, "terminal") === true;
    }
    this.historyChannel.value = this.paged.peek() && channel?.welcome ? channel : undefined;
  }

  #needsRenewal(screen: Screen): boolean {
    if (!this.paged.peek()) return screen.incomplete;
    return screen.resized || screen.terminal.buffer.normal.length > MAX_LIVE_ROWS;
  }

  #renewSoon(): void {
    const paged = this.paged.peek();
    // A short snapshot costs little, so it doesn't wait for output to pause.
    if (paged && this.#renewTimer !== undefined) return;
    this.#cancelRenewal();
    if (!this.#hidden && !this.#needsRenewal(this.screen.peek())) return;
    const renew = (): void => {
      this.#renewTimer = undefined;
      if (this.#needsRenewal(this.screen.peek())) this.#fillHidden(FIRST_HISTORY);
      this.#swapIfReady();
      this.#renewSoon();
    };
    this.#renewTimer = setTimeout(renew, paged ? RENEW_MS : QUIET_MS);
  }

  #cancelRenewal(): void {
    clearTimeout(this.#renewTimer);
    this.#renewTimer = undefined;
  }

  /** Fetches `lines` of history, or all of it if the session can't serve pages. */
  #fillHidden(lines: number): void {
    const shown = this.#shown;
    if (!shown || this.#hidden) return;
    if (shown.screen.seq === undefined || this.exit.peek()?.reason === "lost") return;
    const history = this.paged.peek() ? lines : undefined;
    this.fetchingHistory.value = history === undefined;
    this.#hidden = new Attachment(
      shown.channel,
      this.host.newScreen(),
      { id: this.id, history, refill: false },
      this.covered,
      {
        painted: () => {
          this.#hiddenReady = true;
          this.fetchingHistory.value = false;
          this.#swapIfReady();
          this.#renewSoon();
        },
        exited: () => this.#hidden?.screen.seq === undefined && this.#dropHidden(),
        failed: () => this.#dropHidden(),
      },
    );
  }

  #swapIfReady(): void {
    const [shown, hidden] = [this.#shown, this.#hidden];
    if (!shown || !hidden || !this.#hiddenReady) return;
    const [old, fresh, paged] = [shown.screen, hidden.screen, this.paged.peek()];
    // A flood of output or a resize has spoilt it too, so it is no improvement.
    if (paged ? fresh.resized : fresh.incomplete) return this.#dropHidden();
    const behind = (fresh.seq ?? 0) < (old.seq ?? 0);
    // A short history may not reach up to what the user is reading.
    if (behind || this.host.busy() || (paged && old.linesBack > 0)) return;

    hidden.detach();
    this.#hidden = undefined;
    this.#dropHidden();
    fresh.terminal.scrollLines(-old.linesBack);
    shown.moveTo(fresh);
    this.screen.value = fresh;
    old.dispose();
  }

  #rewrapIfEnded(): void {
    if (this.exit.peek() && this.#size) this.screen.peek().rewrap(this.#size);
  }

  #dropHidden(): void {
    const hidden = this.#hidden;
    this.#hidden = undefined;
    this.#hiddenReady = false;
    this.fetchingHistory.value = false;
    if (!hidden) return;
    hidden.detach();
    hidden.screen.dispose();
  }
}
