/** Marks a search's matches in a terminal. They are no selection, so the user can still make one. */

import type { IDisposable, Terminal } from "@xterm/xterm";
import { matchesIn } from "../../model/terminal/buffer-search";
import type { SearchResult } from "../../model/terminal/history-search";
import { type Positions, compare } from "../../model/terminal/positions";
import "./highlights.css";

/** A layer of marks over one terminal. It finds the matches in the rows that are in view. */
export class Highlights {
  readonly #layer = document.createElement("div");
  readonly #listener: IDisposable;
  #result?: SearchResult;

  constructor(
    private readonly terminal: Terminal,
    private readonly positions: () => Positions,
  ) {
    this.#layer.className = "matches";
    this.#layer.ariaHidden = "true";
    terminal.screenElement?.append(this.#layer);
    this.#listener = terminal.onRender(() => this.#draw());
  }

  /** Marks the matches of this search from now on. */
  show(result: SearchResult | undefined): void {
    this.#result = result;
    this.#draw();
  }

  remove(): void {
    this.#listener.dispose();
    this.#layer.remove();
  }

  #draw(): void {
    if (!this.#result) return this.#layer.replaceChildren();
    const { query, current } = this.#result;
    const { cols, rows } = this.terminal;
    const positions = this.positions();
    const top = positions.buffer.viewportY;
    const matches = matchesIn(positions, query, top, top + rows - 1);
    const marks: HTMLElement[] = [];
    const rowStart = positions.at({ row: top, col: 0 });
    for (let y = 0; y < rows; y++) {
      const cells = positions.cellsIn(top + y);
      for (const match of matches) {
        const from = Math.max(0, match.column - rowStart.column);
        const to = Math.min(cells, match.column + match.width - rowStart.column);
        if (match.line !== rowStart.line || from >= to) continue;
        const mark = document.createElement("span");
        if (current && compare(match, current) === 0) mark.className = "current";
        Object.assign(mark.style, {
          left: `${(100 * from) / cols}%`,
          width: `${(100 * (to - from)) / cols}%`,
          top: `${(100 * y) / rows}%`,
          height: `${100 / rows}%`,
        });
        marks.push(mark);
      }
      positions.passRow(top + y, rowStart);
    }
    this.#layer.replaceChildren(...marks);
  }
}
