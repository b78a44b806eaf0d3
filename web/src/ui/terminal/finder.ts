/** Finds text in a session, and shows the matches in its terminal. */

import { effect, signal, untracked } from "@preact/signals";
import { searchBuffer } from "../../model/terminal/buffer-search";
import { HistorySearch, type SearchRequest } from "../../model/terminal/history-search";
import { Positions, START, compare } from "../../model/terminal/positions";
import { isLost } from "../../protocol/errors";
import type { HistoryMatch, HistoryMatches } from "../../protocol/messages";
import { toastError } from "../toast";
import { Highlights } from "./highlights";
import type { TerminalView } from "./view";

/**
 * Lasts while the Find bar is open. The session does the searching. Without a connection, or with an
 * older daemon or holder, what the browser holds is searched instead.
 */
export class Finder {
  readonly search = new HistorySearch({
    search: (request) => this.#search(request),
    reveal: (match) => this.#reveal(match),
    failed: (error) => isLost(error) || toastError(error),
  });
  /** The last search covered only a part of the session's text. */
  readonly partial = signal(false);
  readonly #stops: (() => void)[];
  #highlights?: Highlights;
  /** The match that the grid has yet to pan to, once its page is shown. */
  #unseen?: HistoryMatch;
  #query = "";

  constructor(private readonly view: TerminalView) {
    const { attachment } = view;
    this.#stops = [
      attachment.paints.subscribe(() => this.search.textChanged()),
      attachment.phase.subscribe(() => attachment.paged.peek() || attachment.fetchHistory()),
      attachment.historyChannel.subscribe(() => this.search.textChanged()),
      // Without the session's line numbers, a match means nothing in another screen.
      attachment.screen.subscribe(() => attachment.paged.peek() || this.find(this.#query)),
      effect(() => {
        const highlights = new Highlights(view.shown.terminal, () => this.#positions());
        this.#highlights = highlights;
        untracked(() => this.#draw());
        return () => highlights.remove();
      }),
      this.search.result.subscribe(() => this.#draw()),
    ];
  }

  /** Starts a new search, or ends it if `query` is empty. */
  find(query: string): void {
    this.#query = query;
    this.#unseen = undefined;
    this.search.find(query);
  }

  /**
   * Leaves the view where it is, unless the live screen has the same to show: the end of the output,
   * or the match that is in view. A page would freeze an editor or a pager for no reason.
   */
  dispose(): void {
    const showsLiveMatch = this.#showsLiveMatch();
    for (const stop of this.#stops) stop();
    this.search.dispose();
    this.view.pan.keepInView(undefined);
    const { viewportY, baseY } = this.view.terminal.buffer.active;
    if (showsLiveMatch) this.view.jumpToEnd();
    else if (viewportY === baseY) this.view.scrollLines(1);
  }

  /** Whether a page shows the current match, and that has not yet scrolled off the live screen. */
  #showsLiveMatch(): boolean {
    const { attachment, history } = this.view;
    const [page, match] = [history.page.peek(), this.search.result.peek()?.current];
    if (!page || !match || compare(match, attachment.screen.peek().screenTop) < 0) return false;
    const { positions, terminal } = page;
    const y = (positions.cellOf(match)?.row ?? -1) - positions.buffer.viewportY;
    return y >= 0 && y < terminal.rows;
  }

  /** The positions of the text that is shown, which may be that of the alternate screen. */
  #positions(): Positions {
    const { terminal, positions } = untracked(() => this.view.shown);
    const { active } = terminal.buffer;
    if (active.type === "normal") return positions;
    const primaryRows = Array.from({ length: terminal.rows }, (_, y) => positions.buffer.baseY + y);
    const last = primaryRows.findLast((row) =>
      positions.buffer.getLine(row)?.translateToString(true),
    );
    const { line } = positions.at({ row: (last ?? positions.buffer.baseY - 1) + 1, col: 0 });
    return new Positions(active, terminal.cols, { ...START, line });
  }

  async #search(request: SearchRequest): Promise<HistoryMatches> {
    const { attachment, machine, id, terminal } = this.view;
    if (attachment.historyChannel.peek()) {
      const found = await machine.request({ type: "searchHistory", id, ...request });
      this.partial.value = false;
      return found;
    }
    const { omitted, seq } = attachment.screen.peek();
    const whole = !attachment.paged.peek() && omitted === 0 && seq !== undefined;
    this.partial.value = !whole || terminal.buffer.active.type !== "normal";
    return searchBuffer(this.#positions(), request);
  }

  #reveal(match: HistoryMatch): void {
    const { attachment, history, terminal } = this.view;
    this.#unseen = match;
    if (attachment.historyChannel.peek()) history.reveal(match);
    else {
      const row = this.#positions().cellOf(match)?.row;
      if (row !== undefined) terminal.scrollToLine(row - (terminal.rows >> 1));
    }
    this.#draw();
  }

  #draw(): void {
    const result = this.search.result.peek();
    this.#highlights?.show(result);
    const cell = this.#unseen && this.#positions().cellOf(this.#unseen);
    if (!cell || !this.#unseen || this.view.history.waiting.peek()) return;
    const row = cell.row - this.view.terminal.buffer.active.viewportY;
    this.view.pan.keepInView({ row, col: cell.col, width: this.#unseen.width });
    this.#unseen = undefined;
  }
}
