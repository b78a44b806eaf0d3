/**
 * Moves a grid that is larger than its container, because the keyboard is up or another viewer set
 * the size. Resizing it instead would make the program redraw everything.
 */

import type { Terminal } from "@xterm/xterm";
import { usedRows } from "../../model/terminal/screen";
import { cellSize } from "./cells";
import type { Point } from "./gestures";

/** Some cells in one row. The row is counted from the top of the grid. */
interface Span {
  row: number;
  col: number;
  width: number;
}

/** The offset of one grid. It follows the output, unless the user has dragged it. */
export class Pan {
  #offset: Point = { x: 0, y: 0 };
  #byHand = false;
  #kept?: Span;

  constructor(
    private readonly grid: HTMLElement,
    private readonly terminal: () => Terminal,
  ) {}

  /** Whether the grid is wider than its container. */
  get overflowsSideways(): boolean {
    return this.#overflow().x > 0;
  }

  /** Moves with a finger, and returns the vertical distance that is left over at the edge. */
  by(distance: Point): number {
    const before = this.#offset;
    this.#kept = undefined;
    this.#moveTo({ x: before.x - distance.x, y: before.y - distance.y });
    this.#byHand ||= before.x !== this.#offset.x || before.y !== this.#offset.y;
    return distance.y - (before.y - this.#offset.y);
  }

  /** Forgets where the user dragged the grid, and follows the output again. */
  release(): void {
    this.#byHand = false;
    this.#kept = undefined;
    this.#offset.x = 0;
    this.follow();
  }

  /** Keeps these cells in view, also when the keyboard comes up, until the user moves the grid. */
  keepInView(span: Span | undefined): void {
    this.#kept = span;
    this.follow();
  }

  /** Shows the last row in use, unless that would hide the cursor. */
  follow(): void {
    const overflow = this.#overflow();
    if (this.#kept) return this.#centre(this.#kept);
    if (this.#byHand || overflow.y === 0) return this.#moveTo(this.#offset, overflow);
    const terminal = this.terminal();
    const buffer = terminal.buffer.active;
    const { height } = cellSize(terminal);
    const showingLast = overflow.y - (terminal.rows - usedRows(terminal)) * height;
    const showingCursor = terminal.modes.showCursor ? buffer.cursorY * height : Infinity;
    this.#moveTo({ x: this.#offset.x, y: Math.min(showingLast, showingCursor) }, overflow);
  }

  #centre({ row, col, width }: Span): void {
    const cell = cellSize(this.terminal());
    const { clientWidth, clientHeight } = this.grid;
    const middle = (col + width / 2) * cell.width - clientWidth / 2;
    this.#moveTo({
      x: Math.min(col * cell.width, middle),
      y: (row + 0.5) * cell.height - clientHeight / 2,
    });
  }

  #overflow(): Point {
    const { width = 0, height = 0 } = this.terminal().dimensions?.css.canvas ?? {};
    const over = (pixels: number): number => (pixels > 1 ? pixels : 0);
    return { x: over(width - this.grid.clientWidth), y: over(height - this.grid.clientHeight) };
  }

  #moveTo({ x, y }: Point, overflow = this.#overflow()): void {
    this.#offset = {
      x: Math.max(0, Math.min(overflow.x, x)),
      y: Math.max(0, Math.min(overflow.y, y)),
    };
    this.grid.style.translate = `${-this.#offset.x}px ${-this.#offset.y}px`;
  }
}
