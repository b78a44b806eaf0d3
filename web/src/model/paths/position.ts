/** Reads the line and column that a program printed beside a path. */

import type { TextBlock } from "./text-blocks";

/** A line and perhaps a column in a file, both counted from 1. */
export interface Position {
  line: number;
  column?: number;
}

const LOOK_AROUND = 48;

/** The shapes that follow a path. Each captures a line, and then perhaps a column. */
const AFTER = [
  /^["'`]?:L?(\d+)(?:[:.](\d+))?/,
  /^:?[([](\d+)(?:[,:] ?(\d+))?[)\]]/,
  /^["'`]?:? [([](\d+)(?:[,:] ?(\d+))?[)\]]/,
  /^["'], ?(\d+)\b(?![.\d]\d)/,
  /^#L?(\d+)(?:[C:,](\d+))?/,
  /^-(\d+)-/,
  /^ (\d+):(\d+)(?=-\d|$| {2})/,
  /^["'`)\]]?[ ,:([]*(?:(?:on|at|near|around) ?)?(?:lines?|ln|l)[ =:]?(\d+)(?:(?::|[ ,:]*(?:col(?:umn)?|char(?:acter)?s?|pos)[ =:]?)(\d+))?/i,
];
const BEFORE = /\blines?\s(\d+)(?:[-–]\d+)?\s(?:of|in)\s["'`]?$/i;

/** The position of the path at `from..to`, and where the text that gives it ends. */
export function readPosition(
  block: TextBlock,
  from: number,
  to: number,
): { position?: Position; end: number } {
  const { tail, ends } = readTail(block, to);
  // Test runners print how many tests a file has.
  const isTest = /\.(?:test|spec)\.\w+$/.test(block.mapped.text.slice(from, to));
  if (isTest && /^ \(\d+\)/.test(tail)) return { end: to };
  for (const shape of AFTER) {
    const match = shape.exec(tail);
    if (match) return { position: toPosition(match), end: ends[match[0].length - 1] ?? to };
  }
  const match = BEFORE.exec(block.mapped.text.slice(Math.max(0, from - LOOK_AROUND), from));
  return { position: match ? toPosition(match) : undefined, end: to };
}

/** The position in the fragment of a link, as in `#L12C5`. */
export function fragmentPosition(fragment: string): Position | undefined {
  const match = /^#L?(\d+)(?:[C:,](\d+))?(?:$|-L?\d)/.exec(fragment);
  return match ? toPosition(match) : undefined;
}

/** The position in a match that captured a line and then perhaps a column. Line 0 gives none. */
export function toPosition([, line, column]: RegExpMatchArray): Position | undefined {
  if (!Number(line)) return undefined;
  return { line: Number(line), ...(Number(column) ? { column: Number(column) } : {}) };
}

/** The text after `to`, across wraps, and the offset in the block after each of its characters. */
function readTail({ mapped: { text }, breaks }: TextBlock, to: number) {
  let tail = "";
  const ends: number[] = [];
  for (let at = to; at < text.length && tail.length < LOOK_AROUND; at++) {
    const lineBreak = breaks.get(at);
    if (!lineBreak) {
      tail += text.charAt(at);
      ends.push(at + 1);
    } else if (lineBreak.looksLikeLineEnd || (!lineBreak.fillsWidth && /\d$/.test(tail))) {
      break;
    }
  }
  return { tail, ends };
}
