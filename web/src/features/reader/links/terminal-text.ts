/** Reads rows and links out of xterm.js, and converts between its cells and their text. */

import type { IBufferCell, IMarker, Terminal } from "@xterm/xterm";
import { HEADING_REACH, WRAP_REACH } from "../../../model/paths/candidates";
import type { Point, Range, Row } from "../../../model/paths/rows";

export interface Cell {
  col: number;
  /** Counted from the top of the history. */
  row: number;
}

/** Some rows with their context. Proposals count rows from `rows[0]`. */
export interface Extract {
  rows: Row[];
  /** The buffer's row of `rows[0]`. */
  top: number;
  /** A number for `rows[0]` that stays the same while old history is dropped. */
  serial: number;
}

/** xterm.js offers the target of an OSC 8 link only to a mouse that hovers. */
interface LinkInternals {
  _core: { _oscLinkService: { getLinkData(id: number): { uri: string } | undefined } };
}
type LinkedCell = IBufferCell & { hasExtendedAttrs(): number; extended: { urlId: number } };

export class Screen {
  #anchor?: { marker: IMarker; serial: number };
  #epoch = 0;
  #alternateTop = 0;

  constructor(readonly terminal: Terminal) {}

  extract(first: number, last: number): Extract {
    const buffer = this.terminal.buffer.active;
    const top = Math.max(0, first - HEADING_REACH);
    const rows: Row[] = [];
    for (let row = top; row < Math.min(buffer.length, last + WRAP_REACH + 1); row++) {
      rows.push({ text: this.text(row), wrapped: buffer.getLine(row)?.isWrapped ?? false });
    }
    return { rows, top, serial: this.serialOfTop() + top };
  }

  text(row: number): string {
    const { buffer, cols } = this.terminal;
    return buffer.active.getLine(row)?.translateToString(true, 0, cols) ?? "";
  }

  /** The serial number of the buffer's row 0. After a clear or a reflow, no number comes again. */
  serialOfTop(): number {
    const buffer = this.terminal.buffer.active;
    if (buffer.type === "alternate") return this.#alternateTop;
    const known = this.#anchor?.marker.isDisposed === false ? this.#anchor : undefined;
    const top = known ? known.serial - known.marker.line : this.#newEpoch();
    if (known?.marker.line !== buffer.baseY) {
      known?.marker.dispose();
      const marker = this.terminal.registerMarker(-buffer.cursorY);
      this.#anchor = { marker, serial: top + buffer.baseY };
    }
    return top;
  }

  /** The rows have moved in a way that can't be followed. */
  renumber(): void {
    this.#anchor?.marker.dispose();
    this.enterAlternate();
  }

  enterAlternate(): void {
    this.#alternateTop = this.#newEpoch();
  }

  pointOf({ col, row }: Cell): Point {
    const starts = this.#starts(row);
    // The right half of a wide character starts where the next one does.
    const wide = starts[col] === starts[col + 1];
    return { row, index: starts[wide ? col - 1 : col] ?? Infinity };
  }

  /** The same range, counted in cells. */
  cellsOf({ row, from, to }: Range): Range {
    const starts = this.#starts(row);
    return { row, from: starts.lastIndexOf(from), to: starts.lastIndexOf(to) };
  }

  linkAt({ col, row }: Cell): string | undefined {
    const cell = this.terminal.buffer.active.getLine(row)?.getCell(col) as LinkedCell | undefined;
    const id = cell?.hasExtendedAttrs() ? cell.extended.urlId : 0;
    const links = (this.terminal as unknown as LinkInternals)._core._oscLinkService;
    return id ? links.getLinkData(id)?.uri : undefined;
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
