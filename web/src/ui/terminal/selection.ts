/** Selecting by touch. Positions count cells from the start of the history, row after row. */

import type { Terminal } from "@xterm/xterm";
import type { Cell } from "./cells";

/** Both ends are inside the selection. */
export interface CellSpan {
  first: number;
  last: number;
}

export const positionOf = ({ cols }: Terminal, { col, row }: Cell): number => row * cols + col;

/** The run of non-blank cells around a cell, across soft wraps. */
export function wordAt(terminal: Terminal, cell: Cell): CellSpan {
  const { cols } = terminal;
  const lineAt = (position: number) => terminal.buffer.active.getLine(Math.floor(position / cols));
  const filled = (position: number): boolean => {
    const content = lineAt(position)?.getCell(position % cols);
    // The second half of a wide character has no width and no text.
    return content !== undefined && (content.getWidth() === 0 || /\S/.test(content.getChars()));
  };
  const continues = (position: number): boolean =>
    filled(position - 1) &&
    filled(position) &&
    (position % cols > 0 || !!lineAt(position)?.isWrapped);

  let first = positionOf(terminal, cell);
  let last = first;
  while (first > 0 && continues(first)) first--;
  while (continues(last + 1)) last++;
  return { first, last };
}

/** Selects all of `anchor` and everything from there to `cell`. */
export function selectTo(terminal: Terminal, anchor: CellSpan, cell: Cell): void {
  const position = positionOf(terminal, cell);
  const first = Math.min(anchor.first, position);
  const last = Math.max(anchor.last, position);
  terminal.select(first % terminal.cols, Math.floor(first / terminal.cols), last - first + 1);
}
