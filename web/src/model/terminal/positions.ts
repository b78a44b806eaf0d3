/**
 * Converts between the cells of a terminal's buffer and positions in a session's text, which are
 * the same at every width. It counts soft wraps from the buffer's first row.
 */

import type { IBuffer, Terminal } from "@xterm/xterm";
import type { HistoryPosition } from "../../protocol/messages";

/** A cell in a terminal's buffer. */
export interface Cell {
  col: number;
  /** Counted from the top of the history. */
  row: number;
}

/** An emulator whose primary buffer holds a known part of a session's text. */
export interface PositionedText {
  readonly terminal: Terminal;
  readonly positions: Positions;
}

/** Where a session's text begins. */
export const START: HistoryPosition = { line: 0, column: 0 };

/** Negative if `a` comes before `b`, and zero if they are the same. */
export const compare = (a: HistoryPosition, b: HistoryPosition): number =>
  a.line - b.line || a.column - b.column;

/** The positions of one buffer, while it has `cols` columns and its first cell is at `top`. */
export class Positions {
  constructor(
    readonly buffer: IBuffer,
    readonly cols: number,
    private readonly top: HistoryPosition,
  ) {}

  /** The position of a cell. */
  at({ col, row }: Cell): HistoryPosition {
    const position = { ...this.top };
    for (let above = 0; above < row; above++) this.passRow(above, position);
    return { line: position.line, column: position.column + col };
  }

  /** The cell at a position, if the buffer has it. Past a line's end, that is in its last row. */
  cellOf(wanted: HistoryPosition): Cell | undefined {
    if (compare(wanted, this.top) < 0) return undefined;
    const position = { ...this.top };
    for (let row = 0; row < this.buffer.length; row++) {
      const col = wanted.column - position.column;
      this.passRow(row, position);
      if (compare(wanted, position) >= 0) continue;
      // The line may go on beyond the buffer.
      if (col >= this.cols && row === this.buffer.length - 1) return undefined;
      return { row, col: Math.min(col, this.cols) };
    }
    return undefined;
  }

  /** How many of a row's cells count. A wide character that wraps early leaves one that doesn't. */
  cellsIn(row: number): number {
    const next = this.buffer.getLine(row + 1);
    if (!next?.isWrapped || next.getCell(0)?.getWidth() !== 2) return this.cols;
    const last = this.buffer.getLine(row)?.getCell(this.cols - 1);
    return last?.getWidth() === 1 && !last.getChars() ? this.cols - 1 : this.cols;
  }

  /** Moves `position` from the start of `row` to the start of the next. */
  passRow(row: number, position: HistoryPosition): void {
    if (this.buffer.getLine(row + 1)?.isWrapped) position.column += this.cellsIn(row);
    else {
      position.line++;
      position.column = 0;
    }
  }
}
