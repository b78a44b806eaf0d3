/**
 * Shows a session's history while the user is scrolled back, one page at a time.
 *
 * The live screen holds only a few hundred lines, and floods and other viewers' sizes rebuild it.
 * So scrolling begins there, and a page of the session's history, wrapped at this viewer's width,
 * takes over at the same position as soon as it has arrived. Before the view reaches an edge of the
 * page, the page around that place is fetched and takes over in turn. Scrolling to the end of the
 * last page goes back to the live screen.
 */

import { type ReadonlySignal, signal } from "@preact/signals";
import type { Terminal } from "@xterm/xterm";
import { type PageData, readPage } from "../../client/history";
import type { Channel } from "../../protocol/channel";
import { isLost } from "../../protocol/errors";
import { HISTORY_PAGE_ROWS } from "../../protocol/generated/limits";
import type { HistoryPosition, Size } from "../../protocol/messages";
import { HistoryPage } from "./history-page";
import { type PositionedText, compare } from "./positions";
import { type Screen, linesBack, usedRows } from "./screen";

/** The session whose history is read. */
export interface HistorySource {
  readonly id: string;
  readonly screen: ReadonlySignal<Screen>;
  /** The current channel, if the session's history can be read on it in pages. */
  readonly historyChannel: ReadonlySignal<Channel | undefined>;
}

/** What the owner of a `HistoryReader` provides, and what it is told. */
export interface ReaderHost {
  /** Makes an empty emulator, which is not yet shown. */
  newTerminal(size: Size): Terminal;
  /** Whether replacing what is shown would now break off a gesture. */
  inGesture(): boolean;
  /** Whether text is selected. Another page may not have all of it. */
  hasSelection(): boolean;
  failed(error: unknown): void;
}

/** A place to show: `position` is in view, with `rowsAbove` rows above it. */
interface Place {
  position: HistoryPosition;
  rowsAbove: number;
}

/** The live screen as it was when a page was asked for. */
interface LiveState {
  seq?: number;
  /** The text before this position has scrolled into the history, so it no longer changes. */
  screenTop: HistoryPosition;
  blankRows: number;
}

interface Entry {
  page: HistoryPage;
  live: LiveState;
  /** The position that the page was fetched for. */
  at: HistoryPosition;
}

/** The next page is fetched when the view is within this many rows of an edge. */
const MARGIN_ROWS = 300;
/** How often to look whether a gesture or a selection still holds a page back. */
const RECHECK_MS = 200;

/** Is told how the user scrolls, and gives the page to show in place of the live screen. */
export class HistoryReader {
  /** Undefined while the live screen is shown. */
  readonly page = signal<HistoryPage | undefined>(undefined);
  /** A page is on its way, and the user can't go on without it. */
  readonly waiting = signal(false);

  readonly #stopFollowing: () => void;
  #size?: Size;
  #shown?: Entry;
  /** The page that will be shown next, once it is drawn and nothing holds it back. */
  #next?: Entry;
  #fetching?: AbortController;
  /** Where the user put the view. It outlasts rewrapping, which would otherwise make it creep. */
  #place?: Place;
  /** `#place` is somewhere that the view has yet to get to. */
  #jumping = false;
  /** The shown page has an outdated size or look. */
  #outdated = false;
  /** The session has dropped the text above what is shown. */
  #olderGone = false;
  /** The way that the user scrolled last: -1 for up, 1 for down, or 0. */
  #direction = 0;
  /** A page is being scrolled from here, which its terminal reports like the user's scrolling. */
  #placing = false;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly source: HistorySource,
    private readonly host: ReaderHost,
  ) {
    this.#stopFollowing = source.historyChannel.subscribe(() => {
      this.#stopFetching();
      this.#update();
    });
  }

  /** Sets the size of pages. The one that is shown is rewrapped, which needs no connection. */
  resize(size: Size): void {
    if (size.cols === this.#size?.cols && size.rows === this.#size.rows) return;
    // A match stays in the middle. With the old number of rows above it, it could be out of view.
    if (this.#place && this.#size) {
      this.#place.rowsAbove = Math.floor((this.#place.rowsAbove * size.rows) / this.#size.rows);
    }
    this.#size = size;
    this.redraw();
  }

  /** Draws the page again, in a new emulator, as is needed after a change of font. */
  redraw(): void {
    this.#outdated = this.#shown !== undefined;
    const entry = this.#next && !this.#missesPlace(this.#next) ? this.#next : this.#shown;
    if (entry) this.#draw(entry.page.data, entry);
  }

  /** Call after the user has scrolled, or has tried to at an edge; up if `rows` is negative. */
  scrolled(rows: number): void {
    if (this.#placing) return;
    const live = this.#live;
    this.#direction = Math.sign(rows);
    if (this.#shown || live.linesBack > 0) {
      if (this.#jumping) this.#stopFetching();
      this.#place = { position: this.#topOfView(), rowsAbove: 0 };
      this.#jumping = false;
    } else if (rows > 0) return this.leave();
    else if (live.omitted > 0 && !this.#jumping) {
      // After a flood the live screen has no history to scroll through.
      this.#place = { position: this.#topOfView(), rowsAbove: -rows };
      this.#jumping = true;
    }
    if (this.#atEnd()) this.leave();
    else this.#update();
  }

  /** Brings a position into view, in a page, where output doesn't move it. */
  reveal(position: HistoryPosition): void {
    this.#stopFetching();
    this.#dropNext();
    this.#direction = 0;
    this.#place = { position, rowsAbove: (this.#size?.rows ?? 0) >> 1 };
    const shown = this.#shown;
    const current =
      shown && (shown.live.seq === this.#live.seq || compare(position, shown.live.screenTop) < 0);
    this.#jumping = !current || this.#outdated || !shown.page.positions.cellOf(position);
    if (shown && !this.#jumping) this.#scrollToPlace(shown.page);
    this.#update();
  }

  /** Goes back to the live screen. */
  leave(): void {
    this.#stopFetching();
    this.#dropNext();
    this.#place = undefined;
    this.#jumping = this.#olderGone = this.waiting.value = false;
    this.#show(undefined);
  }

  dispose(): void {
    this.#stopFollowing();
    this.leave();
  }

  get #live(): Screen {
    return this.source.screen.peek();
  }

  get #view(): PositionedText {
    return this.#shown?.page ?? this.#live;
  }

  #topOfView(): HistoryPosition {
    const { positions } = this.#view;
    return positions.at({ row: positions.buffer.viewportY, col: 0 });
  }

  /** How far the view can still scroll in the user's direction. */
  #rowsLeft(): number {
    const { terminal } = this.#view;
    return this.#direction < 0 ? terminal.buffer.normal.viewportY : linesBack(terminal);
  }

  /** Whether some text lies between the end of the page and the live screen. */
  #hasNewer({ page: { data, positions }, live }: Entry): boolean {
    const end = positions.at({ row: positions.buffer.length, col: 0 });
    const canHaveMore = this.source.historyChannel.peek() && live.seq !== this.#live.seq;
    return data.hasNewer || (!!canHaveMore && compare(this.#live.screenTop, end) > 0);
  }

  #atEnd(): boolean {
    const shown = this.#shown;
    return !!shown && this.#direction > 0 && this.#rowsLeft() === 0 && !this.#hasNewer(shown);
  }

  #needsPage(): boolean {
    const shown = this.#shown;
    if (this.#jumping) return true;
    if (!shown) return !this.#olderGone;
    if (this.#direction === 0 || this.#rowsLeft() >= MARGIN_ROWS) return false;
    if (this.#direction < 0) return shown.page.data.hasOlder && !this.#olderGone;
    // Under steady output there is always a little more, so the last page is renewed late.
    const near = shown.page.data.hasNewer || this.#rowsLeft() < shown.page.terminal.rows;
    return near && this.#hasNewer(shown);
  }

  #update(): void {
    clearTimeout(this.#timer);
    if (!this.#place) return;
    if (this.#next?.page.drawn) this.#offer(this.#next);
    const channel = this.source.historyChannel.peek();
    if (channel && !this.#fetching && !this.#next && this.#needsPage()) this.#fetch(channel);
    const stuck = this.#jumping || (this.#direction !== 0 && this.#rowsLeft() === 0);
    this.waiting.value = stuck && this.#fetching !== undefined;
  }

  #fetch(channel: Channel): void {
    const [size, at] = [this.#size, this.#place?.position];
    if (!size || !at) return;
    const { seq, screenTop, terminal } = this.#live;
    const live = { seq, screenTop, blankRows: terminal.rows - usedRows(terminal) };
    const rows = { before: HISTORY_PAGE_ROWS, after: HISTORY_PAGE_ROWS };
    const request = { id: this.source.id, cols: size.cols, at, ...rows };
    const fetching = (this.#fetching = new AbortController());
    readPage(channel, request, fetching.signal).then(
      (data) => {
        if (fetching !== this.#fetching) return;
        this.#fetching = undefined;
        this.#draw(data, { live, at });
      },
      // Nothing is retried until the user scrolls again, or another channel opens.
      (error: unknown) => {
        if (fetching !== this.#fetching) return;
        this.#stopFetching();
        if (!isLost(error)) this.host.failed(error);
      },
    );
  }

  #draw(data: PageData, { live, at }: Omit<Entry, "page">): void {
    const size = this.#size;
    if (!size) return;
    this.#dropNext();
    const terminal = this.host.newTerminal({ cols: data.cols, rows: size.rows });
    // With the live screen's blank rows, the last page can scroll as far as that does.
    const blankRows = data.hasNewer ? 0 : Math.min(live.blankRows, size.rows - 1);
    const page = new HistoryPage(terminal, data, size, blankRows, () => this.#update());
    this.#next = { page, live, at };
  }

  #missesPlace({ page }: Entry): boolean {
    if (!page.drawn || !this.#place) return false;
    return this.#followsGap(page) || !page.positions.cellOf(this.#place.position);
  }

  #followsGap(page: HistoryPage): boolean {
    return !!this.#shown && page.followsGapAfter(this.#shown.page);
  }

  /** Shows the next page, drops it, or leaves it for later. */
  #offer(next: Entry): void {
    const urgent = this.#jumping || this.#outdated;
    const atEdge = this.#rowsLeft() === 0;
    if (this.#missesPlace(next) && !this.#jumping) {
      const dropped = this.#followsGap(next.page) || !next.page.positions.cellOf(next.at);
      // What is being read is no longer in the history. It stays until the user has read to its end.
      if (dropped) this.#olderGone = true;
      if (!dropped || !this.#shown || this.#direction <= 0 || this.#outdated) {
        this.#dropNext();
        if (this.#outdated) this.redraw();
        return;
      }
      // Going on from the oldest line would repeat all that an agent has cleared and printed again.
      if (atEdge) this.leave();
      return;
    }
    this.#scrollToPlace(next.page);
    if (this.host.inGesture() || (this.host.hasSelection() && !urgent && !atEdge)) {
      this.#timer = setTimeout(() => this.#update(), RECHECK_MS);
      return;
    }
    this.#next = undefined;
    // A page that was only redrawn is not the one that a jump waits for.
    if (next.page.data !== this.#shown?.page.data) {
      this.#jumping = this.#olderGone = false;
      this.#direction = 0;
    }
    this.#show(next);
  }

  #scrollToPlace({ terminal, positions, data }: HistoryPage): void {
    if (!this.#place) return;
    const { position, rowsAbove } = this.#place;
    const nearest = compare(position, data.start) < 0 ? 0 : positions.buffer.length;
    this.#placing = true;
    terminal.scrollToLine((positions.cellOf(position)?.row ?? nearest) - rowsAbove);
    this.#placing = false;
  }

  #show(entry: Entry | undefined): void {
    const old = this.#shown?.page.terminal;
    this.#shown = entry;
    this.#outdated = false;
    this.page.value = entry?.page;
    // It may be in the midst of reporting the scroll that led here.
    queueMicrotask(() => old?.dispose());
  }

  #stopFetching(): void {
    this.#fetching?.abort();
    this.#fetching = undefined;
    this.waiting.value = false;
  }

  #dropNext(): void {
    const dropped = this.#next?.page.terminal;
    this.#next = undefined;
    queueMicrotask(() => dropped?.dispose());
  }
}
