/** Selects text. An *index* counts cells from the start of the history, row after row. */

import type { Terminal } from "@xterm/xterm";
import type { PositionedText } from "../../model/terminal/positions";
import type { Cell } from "./cells";

/** The indices of the first and the last selected cell. */
export interface CellSpan {
  first: number;
  last: number;
}

/** The index of a cell. */
export const cellIndex = ({ cols }: Terminal, { col, row }: Cell): number => row * cols + col;

/** The run of non-blank cells around a cell, across soft wraps. */
export function wordAt(terminal: Terminal, cell: Cell): CellSpan {
  const { cols } = terminal;
  const lineAt = (index: number) => terminal.buffer.active.getLine(Math.floor(index / cols));
  const filled = (index: number): boolean => {
    const content = lineAt(index)?.getCell(index % cols);
    // The second half of a wide character has no width and no text.
    return content !== undefined && (content.getWidth() === 0 || /\S/.test(content.getChars()));
  };
  const continues = (index: number): boolean =>
    filled(index - 1) && filled(index) && (index % cols > 0 || !!lineAt(index)?.isWrapped);

  let first = cellIndex(terminal, cell);
  let last = first;
  while (first > 0 && continues(first)) first--;
  while (continues(last + 1)) last++;
  return { first, last };
}

/** Selects all of `anchor` and everything from there to `cell`. */
export function selectTo(terminal: Terminal, anchor: CellSpan, cell: Cell): void {
  const index = cellIndex(terminal, cell);
  const first = Math.min(anchor.first, index);
  const last = Math.max(anchor.last, index);
  terminal.select(first % terminal.cols, Math.floor(first / terminal.cols), last - first + 1);
}

/** Selects in `to` the text that is selected in `from`, if `to` has all of it. */
export function carrySelection(from: PositionedText, to: PositionedText): void {
  const range = from.terminal.getSelectionPosition();
  if (!range) return;
  const [start, end] = [range.start, range.end].map(({ x, y }) =>
    to.positions.cellOf(from.positions.at({ col: x, row: y })),
  );
  if (!start || !end) return;
  const length = cellIndex(to.terminal, end) - cellIndex(to.terminal, start);
  to.terminal.select(start.col, start.row, length);
}
