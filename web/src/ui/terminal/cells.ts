/** Converts between points on the page and cells of a terminal. */

import type { Terminal } from "@xterm/xterm";
import type { Cell } from "../../model/terminal/positions";
import type { Point } from "./gestures";

export type { Cell };

/** In CSS pixels. */
export function cellSize(terminal: Terminal): { width: number; height: number } {
  return terminal.dimensions?.css.cell ?? { width: 1, height: 1 };
}

/** The cell at a point, or the nearest one if the point is outside the grid. */
export function cellAt(terminal: Terminal, { x, y }: Point): Cell {
  const { left = 0, top = 0 } = terminal.screenElement?.getBoundingClientRect() ?? {};
  const { width, height } = cellSize(terminal);
  const within = (index: number, count: number): number =>
    Math.max(0, Math.min(count - 1, Math.floor(index)));
  return {
    col: within((x - left) / width, terminal.cols),
    row: within((y - top) / height, terminal.rows) + terminal.buffer.active.viewportY,
  };
}

/** The top left corner of a cell. */
export function cornerOf(terminal: Terminal, { col, row }: Cell): Point {
  const { left = 0, top = 0 } = terminal.screenElement?.getBoundingClientRect() ?? {};
  const { width, height } = cellSize(terminal);
  return { x: left + col * width, y: top + (row - terminal.buffer.active.viewportY) * height };
}
