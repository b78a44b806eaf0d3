/** A part of a session's history, in an emulator of its own that no output touches. */

import type { Terminal } from "@xterm/xterm";
import type { PageData } from "../../client/history";
import type { Size } from "../../protocol/messages";
import { Positions } from "./positions";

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
}
