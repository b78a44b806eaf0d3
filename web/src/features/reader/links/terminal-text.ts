/**
 * Reads the rows of an xterm.js terminal as text, and converts between its cells and that text.
 *
 * xterm.js numbers rows from the top of the history, so the numbers shift when old history is
 * dropped. A *row id* doesn't: a marker in the buffer tracks the shift. When rows move in a way
 * that can't be tracked, as in a clear or a reflow, ids start a new range, so that no id is used
 * twice.
 */

import type { IBufferCell, IMarker, Terminal } from "@xterm/xterm";
import { CONTEXT_REACH, WRAP_REACH } from "../../../model/paths/candidates";
import type { TextPoint, RowRange, Row } from "../../../model/paths/rows";
import type { Positions } from "../../../model/terminal/positions";
import type { Cell } from "../../../ui/terminal/cells";

/** Some rows, with the context around them. Candidates count their rows from `rows[0]`. */
export interface RowExcerpt {
  rows: Row[];
  /** The buffer's row of `rows[0]`. */
  top: number;
  /** The row id of `rows[0]`. */
  firstRowId: number;
  /** The logical line of the session's text that each row is in. The alternate screen has none. */
  lines: number[];
  /** The index in `rows` of the live screen's top row. A page of history has none. */
  screenTop?: number;
}

/** Which part of a session's text a terminal shows. */
export interface TextSource {
  positions(): Positions;
  isLive: boolean;
}

/** The text of one terminal. */
export class TerminalText {
  #anchor?: { marker: IMarker; rowId: number };
  #epoch = 0;
  #alternateTop = 0;

  constructor(
    readonly terminal: Terminal,
    private readonly source?: TextSource,
  ) {}

  /** The rows `first` to `last` of the buffer, and as many around them as path finding looks at. */
  excerpt(first: number, last: number): RowExcerpt {
    const buffer = this.terminal.buffer.active;
    const top = Math.max(0, first - CONTEXT_REACH);
    const rows: Row[] = [];
    for (let row = top; row < Math.min(buffer.length, last + WRAP_REACH + 1); row++) {
      rows.push({ text: this.rowText(row), wrapped: buffer.getLine(row)?.isWrapped ?? false });
    }
    const positions = buffer.type === "normal" ? this.source?.positions() : undefined;
    let line = positions?.at({ row: top, col: 0 }).line ?? 0;
    const lines = positions
      ? rows.map(({ wrapped }, at) => (wrapped || at === 0 ? line : ++line))
      : [];
    const screenTop = this.source?.isLive ? buffer.baseY - top : undefined;
    return { rows, top, firstRowId: this.idOfRowZero() + top, lines, screenTop };
  }

  /** The text of a row of the buffer, without its trailing empty cells. */
  rowText(row: number): string {
    const { buffer, cols } = this.terminal;
    return buffer.active.getLine(row)?.translateToString(true, 0, cols) ?? "";
  }

  /** The row id of the buffer's row 0. */
  idOfRowZero(): number {
    const buffer = this.terminal.buffer.active;
    if (buffer.type === "alternate") return this.#alternateTop;
    const known = this.#anchor?.marker.isDisposed === false ? this.#anchor : undefined;
    const top = known ? known.rowId - known.marker.line : this.#newEpoch();
    if (known?.marker.line !== buffer.baseY) {
      known?.marker.dispose();
      const marker = this.terminal.registerMarker(-buffer.cursorY);
      this.#anchor = { marker, rowId: top + buffer.baseY };
    }
    return top;
  }

  /** Gives all rows new ids, after they have moved in a way that can't be tracked. */
  renumber(): void {
    this.#anchor?.marker.dispose();
    this.enterAlternate();
  }

  /** Gives the rows of the alternate screen new ids. */
  enterAlternate(): void {
    this.#alternateTop = this.#newEpoch();
  }

  /** The character that a cell shows. */
  pointOf({ col, row }: Cell): TextPoint {
    const starts = this.#starts(row);
    // The right half of a wide character starts where the next one does.
    const wide = starts[col] === starts[col + 1];
    return { row, index: starts[wide ? col - 1 : col] ?? Infinity };
  }

  /** The same range, counted in cells. */
  cellsOf({ row, from, to }: RowRange): RowRange {
    const starts = this.#starts(row);
    return { row, from: starts.lastIndexOf(from), to: starts.lastIndexOf(to) };
  }

  #newEpoch(): number {
    return ++this.#epoch * 2 ** 32;
  }

  /** The index in the row's text at which each cell starts, and then the end. */
  #starts(row: number): number[] {
    const line = this.terminal.buffer.active.getLine(row);
    const starts = [0];
    let cell: IBufferCell | undefined;
    for (let col = 0, index = 0; col < this.terminal.cols; col++) {
      cell = line?.getCell(col, cell);
      if (cell?.getWidth() !== 0) index += cell?.getChars().length || 1;
      starts.push(index);
    }
    return starts;
  }
}
