/**
 * Moves a grid that is larger than its container, because the keyboard is up or another viewer set
 * the size. Resizing it instead would make the program redraw everything.
 */

import type { Terminal } from "@xterm/xterm";
import { cellSize } from "./cells";
import type { Point } from "./gestures";

/** The offset of one grid. It follows the output, unless the user has dragged it. */
export class Pan {
  #offset: Point = { x: 0, y: 0 };
  #byHand = false;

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
    this.#moveTo({ x: before.x - distance.x, y: before.y - distance.y });
    this.#byHand ||= before.x !== this.#offset.x || before.y !== this.#offset.y;
    return distance.y - (before.y - this.#offset.y);
  }

  /** Forgets where the user dragged the grid, and follows the output again. */
  release(): void {
    this.#byHand = false;
    this.#offset.x = 0;
    this.follow();
  }

  /** Shows the last row in use, unless that would hide the cursor. */
  follow(): void {
    const overflow = this.#overflow();
    if (this.#byHand || overflow.y === 0) return this.#moveTo(this.#offset, overflow);
    const terminal = this.terminal();
    const buffer = terminal.buffer.active;
    let last = terminal.rows - 1;
    const blank = (row: number): boolean =>
      !buffer
        .getLine(buffer.baseY + row)
        ?.translateToString(true)
        .trim();
    while (last > buffer.cursorY && blank(last)) last--;
    const { height } = cellSize(terminal);
    const showingLast = overflow.y - (terminal.rows - 1 - last) * height;
    const showingCursor = terminal.modes.showCursor ? buffer.cursorY * height : Infinity;
    this.#moveTo({ x: this.#offset.x, y: Math.min(showingLast, showingCursor) }, overflow);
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
