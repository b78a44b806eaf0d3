/** A part of a session's history, in an emulator of its own that no output touches. */

import type { Terminal } from "@xterm/xterm";
import type { PageData } from "../../client/history";
import type { Size } from "../../protocol/messages";
import { Positions, compare } from "./positions";

/** Draws its data when it is made. It keeps its size: for another, make a new page. */
export class HistoryPage {
  /** False until all of the data is in the terminal. */
  drawn = false;

  /** `terminal` has the data's width, and `blankRows` go below the text. */
  constructor(
    readonly terminal: Terminal,
    readonly data: PageData,
    size: Size,
    blankRows: number,
    onDrawn: () => void,
  ) {
    const finish = (rows: number): void =>
      terminal.write("\r\n".repeat(rows), () => {
        this.drawn = true;
        onDrawn();
      });
    terminal.options.reflowCursorLine = true;
    terminal.write("\x1b[?25l");
    terminal.write(data.bytes);
    terminal.write(`\x1b[m\x1b[${data.rows}H`, () => {
      if (size.cols === data.cols) return finish(blankRows);
      // xterm.js can't resize in the midst of a write, as it is here.
      queueMicrotask(() => {
        terminal.resize(size.cols, size.rows);
        // After a resize, xterm.js scrolls to the wrong place until it has scrolled by itself.
        finish(Math.max(1, blankRows));
      });
    });
  }

  get positions(): Positions {
    return new Positions(this.terminal.buffer.normal, this.terminal.cols, this.data.start);
  }

  /**
   * Whether the session has dropped or cleared the text of `earlier`, and now begins with this page.
   * Positions alone don't tell: after a clear, new text takes the numbers of the screen's lines.
   */
  followsGapAfter(earlier: HistoryPage): boolean {
    const { start, hasOlder } = this.data;
    if (hasOlder || compare(start, earlier.data.start) <= 0) return false;
    const cell = earlier.positions.cellOf(start);
    if (!cell) return true;
    const width = Math.min(this.terminal.cols, earlier.terminal.cols - cell.col);
    const textAt = ({ positions }: HistoryPage, row: number, col: number): string | undefined =>
      positions.buffer
        .getLine(row)
        ?.translateToString(false, col, col + width)
        .trimEnd();
    return textAt(this, 0, 0) !== textAt(earlier, cell.row, cell.col);
  }
}
