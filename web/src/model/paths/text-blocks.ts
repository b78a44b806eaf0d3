/** Undoes the wrapping that programs do themselves, with real newlines, indents and boxes. */

import { Excerpt, type Line } from "./rows";

/** A column of text with its margins taken off. Its lines are joined by "\n". */
export interface Flow {
  excerpt: Excerpt;
  /** By the offset of each "\n". */
  breaks: Map<number, Break>;
}

export interface Break {
  /** The line above fills its width, so even a number may have been cut here. */
  tight: boolean;
  /** This looks like the end of a line, and not like a wrap. */
  doubtful: boolean;
}

/** Nothing wraps its text narrower than this on a terminal that is wider. */
const NARROWEST_WRAP = 32;
const BETWEEN_BORDERS = /[^│┃║|]+/g;
const MARGIN = /^[\s\u2500-\u259f⎿>]*/;
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uff00-\uff60]/g;

export function findFlows(lines: readonly Line[], columns: number): Flow[] {
  const flows: Flow[] = [];
  let above: { cell: Cell; flow: Flow }[] = [];
  for (const line of lines) {
    const open = above;
    above = splitAtBorders(line, columns).map((cell) => {
      const index = open.findIndex((upper) => continues(upper.cell, cell));
      const upper = index < 0 ? undefined : open.splice(index, 1)[0];
      const flow = upper?.flow ?? { excerpt: new Excerpt(), breaks: new Map<number, Break>() };
      if (upper) {
        flow.breaks.set(flow.excerpt.text.length, judgeBreak(upper.cell, cell));
        flow.excerpt.append("\n");
      } else {
        flows.push(flow);
      }
      flow.excerpt.appendSlice(line.excerpt, cell.start, cell.start + cell.text.length);
      return { cell, flow };
    });
  }
  return flows;
}

/** The text between two vertical borders, or the edges of the terminal. */
interface Cell {
  text: string;
  start: number;
  left: number;
  right: number;
  /** Columns left free after the text. */
  room: number;
}

function splitAtBorders({ excerpt }: Line, columns: number): Cell[] {
  const cells: Cell[] = [];
  for (const { 0: padded, index: left } of excerpt.text.matchAll(BETWEEN_BORDERS)) {
    const start = left + (MARGIN.exec(padded)?.[0].length ?? 0);
    const right = left + padded.length;
    const text = excerpt.text.slice(start, right).trimEnd();
    if (!text) continue;
    const end = start + text.length;
    if (right < excerpt.text.length) {
      cells.push({ text, start, left, right, room: right - end });
    } else {
      const width = end + (excerpt.text.match(WIDE)?.length ?? 0);
      cells.push({
        text,
        start,
        left,
        right: Infinity,
        room: columns - 1 - ((width - 1) % columns),
      });
    }
  }
  return cells;
}

function continues(upper: Cell, lower: Cell): boolean {
  return upper.start < lower.right && lower.start < upper.right && lower.left <= upper.start;
}

function judgeBreak(upper: Cell, lower: Cell): Break {
  const word = lower.text.search(/\s|$/);
  const listed = upper.start === lower.start && !upper.text.includes(" ");
  const short = upper.start + upper.text.length + word <= NARROWEST_WRAP;
  return { tight: upper.room <= 2, doubtful: word < upper.room && (listed || short) };
}
