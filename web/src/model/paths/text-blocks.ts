/**
 * Joins the lines that a program wrapped itself, with real newlines, indents and box borders.
 *
 * The terminal marks only its own wraps. For the rest, each line is split at vertical borders, and
 * a segment is joined to the one above it in the same column. Each join records how much it looks
 * like a wrap, for those who read a path across it.
 */

import { MappedText, type LogicalLine } from "./rows";

/** A column of text without its margins. Its lines are joined by "\n". */
export interface TextBlock {
  mapped: MappedText;
  /** By the offset of each "\n". */
  breaks: Map<number, LineBreak>;
}

/** What the layout says about the break between two lines of a block. */
export interface LineBreak {
  /** The line above fills its width, so even a number may have been cut here. */
  fillsWidth: boolean;
  /** This looks like the end of a line, and not like a wrap. */
  looksLikeLineEnd: boolean;
}

/** Nothing wraps its text narrower than this on a terminal that is wider. */
const NARROWEST_WRAP = 32;
const BETWEEN_BORDERS = /[^│┃║|]+/g;
const MARGIN = /^[\s\u2500-\u259f⎿>]*/;
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uff00-\uff60]/g;

/** `columns` is the terminal's width. */
export function findTextBlocks(lines: readonly LogicalLine[], columns: number): TextBlock[] {
  const blocks: TextBlock[] = [];
  let above: { segment: Segment; block: TextBlock }[] = [];
  for (const line of lines) {
    const open = above;
    above = splitAtBorders(line, columns).map((segment) => {
      const index = open.findIndex((upper) => continues(upper.segment, segment));
      const upper = index < 0 ? undefined : open.splice(index, 1)[0];
      const block = upper?.block ?? {
        mapped: new MappedText(),
        breaks: new Map<number, LineBreak>(),
      };
      if (upper) {
        block.breaks.set(block.mapped.text.length, classifyBreak(upper.segment, segment));
        block.mapped.append("\n");
      } else {
        blocks.push(block);
      }
      block.mapped.appendSlice(line.mapped, segment.start, segment.start + segment.text.length);
      return { segment, block };
    });
  }
  return blocks;
}

/** The text between two vertical borders, or the edges of the terminal. */
interface Segment {
  text: string;
  start: number;
  left: number;
  right: number;
  /** Columns left free after the text. */
  room: number;
}

function splitAtBorders({ mapped }: LogicalLine, columns: number): Segment[] {
  const segments: Segment[] = [];
  for (const { 0: padded, index: left } of mapped.text.matchAll(BETWEEN_BORDERS)) {
    const start = left + (MARGIN.exec(padded)?.[0].length ?? 0);
    const right = left + padded.length;
    const text = mapped.text.slice(start, right).trimEnd();
    if (!text) continue;
    const end = start + text.length;
    if (right < mapped.text.length) {
      segments.push({ text, start, left, right, room: right - end });
    } else {
      const width = end + (mapped.text.match(WIDE)?.length ?? 0);
      segments.push({
        text,
        start,
        left,
        right: Infinity,
        room: columns - 1 - ((width - 1) % columns),
      });
    }
  }
  return segments;
}

function continues(upper: Segment, lower: Segment): boolean {
  return upper.start < lower.right && lower.start < upper.right && lower.left <= upper.start;
}

function classifyBreak(upper: Segment, lower: Segment): LineBreak {
  const word = lower.text.search(/\s|$/);
  const listed = upper.start === lower.start && !upper.text.includes(" ");
  const short = upper.start + upper.text.length + word <= NARROWEST_WRAP;
  return { fillsWidth: upper.room <= 2, looksLikeLineEnd: word < upper.room && (listed || short) };
}
