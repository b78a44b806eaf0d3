/**
 * Underlines paths and web addresses. xterm.js's decorations don't show on the alternate screen.
 */

import type { RowRange } from "../../../model/paths/rows";
import type { Scan } from "./path-scanner";
import type { TerminalText } from "./terminal-text";

/** A layer of underlines over one terminal. */
export class Underlines {
  readonly #layer = document.createElement("div");
  #drawn = "";

  constructor(private readonly text: TerminalText) {
    this.#layer.className = "path-underlines";
    this.#layer.ariaHidden = "true";
  }

  /** Underlines what `scan` found, wherever it is in view now. */
  draw(scan: Scan | undefined): void {
    const { screenElement, buffer, cols, rows } = this.text.terminal;
    if (!this.#layer.parentNode) screenElement?.append(this.#layer);
    const marked = scan ? [...scan.resolved.map(({ candidate }) => candidate), ...scan.urls] : [];
    const boxes = marked
      .flatMap(({ ranges }) => (scan && stillShown(this.text, scan, ranges)) ?? [])
      .filter(({ row }) => row >= buffer.active.viewportY && row < buffer.active.viewportY + rows)
      .map((range) => {
        const { row, from, to } = this.text.cellsOf(range);
        const top = row - buffer.active.viewportY;
        const [x, y] = [100 / cols, 100 / rows];
        return `left:${from * x}%;width:${(to - from) * x}%;top:${top * y}%;height:${y}%`;
      });
    if (boxes.join() === this.#drawn) return;
    this.#drawn = boxes.join();
    this.#layer.replaceChildren(
      ...boxes.map((box) => {
        const line = document.createElement("span");
        line.style.cssText = box;
        return line;
      }),
    );
  }

  /** Takes the layer off the page. */
  remove(): void {
    this.#layer.remove();
  }
}

/** Where a scan's ranges are in the buffer now, unless their text has changed since. */
export function stillShown(
  text: TerminalText,
  { excerpt }: Scan,
  ranges: RowRange[],
): RowRange[] | undefined {
  const shift = excerpt.firstRowId - text.idOfRowZero();
  const same = ranges.every(
    ({ row, to }) =>
      row + shift >= 0 &&
      row + shift < text.terminal.buffer.active.length &&
      text.rowText(row + shift).slice(0, to + 1) === excerpt.rows[row]?.text.slice(0, to + 1),
  );
  return same ? ranges.map((range) => ({ ...range, row: range.row + shift })) : undefined;
}
