/** Terminal rows, and the lines that they make once soft wraps are joined. */

/** One row of a terminal. */
export interface Row {
  text: string;
  /** The terminal wrapped the row above onto this one. */
  wrapped: boolean;
}

/** A character in the rows. `index` counts UTF-16 units of the row's text, not cells. */
export interface TextPoint {
  row: number;
  index: number;
}

/** The part `from..to` of one row's text. */
export interface RowRange {
  row: number;
  from: number;
  to: number;
}

/** Text put together from parts of rows, which can map its offsets back to those rows. */
export class MappedText {
  text = "";
  private readonly pieces: { offset: number; range: RowRange }[] = [];

  /** Text without a range stands for something that isn't shown, such as a line break. */
  append(text: string, range?: RowRange): void {
    if (range) this.pieces.push({ offset: this.text.length, range });
    this.text += text;
  }

  /** Appends `from..to` of another text, with its mapping. */
  appendSlice(source: MappedText, from: number, to: number): void {
    let offset = this.text.length;
    for (const range of source.ranges(from, to)) {
      this.pieces.push({ offset, range });
      offset += range.to - range.from;
    }
    this.text += source.text.slice(from, to);
  }

  /** Where `from..to` of this text is shown. */
  ranges(from: number, to: number): RowRange[] {
    const found: RowRange[] = [];
    for (const { offset, range } of this.pieces) {
      if (offset >= to) break;
      const start = range.from + Math.max(0, from - offset);
      const end = Math.min(range.to, range.from + to - offset);
      if (start < end) found.push({ row: range.row, from: start, to: end });
    }
    return found;
  }
}

/** One or more rows that the terminal wrapped from one line of output. */
export interface LogicalLine {
  mapped: MappedText;
  firstRow: number;
  lastRow: number;
}

/** Joins each row that the terminal wrapped to the one above it. */
export function joinSoftWraps(rows: readonly Row[]): LogicalLine[] {
  const lines: LogicalLine[] = [];
  rows.forEach(({ text, wrapped }, row) => {
    let line = lines.at(-1);
    if (!line || !wrapped) {
      line = { mapped: new MappedText(), firstRow: row, lastRow: row };
      lines.push(line);
    }
    line.lastRow = row;
    // Runtimes print no-break spaces for layout; a name that holds one is far rarer.
    line.mapped.append(text.replaceAll("\u00a0", " "), { row, from: 0, to: text.length });
  });
  return lines;
}

/** Whether a point lies in any of the ranges. */
export function covers(ranges: readonly RowRange[], { row, index }: TextPoint): boolean {
  return ranges.some((range) => range.row === row && range.from <= index && index < range.to);
}

/** Whether the two lists of ranges share a character. */
export function overlap(some: readonly RowRange[], others: readonly RowRange[]): boolean {
  return some.some((a) => others.some((b) => a.row === b.row && a.from < b.to && b.from < a.to));
}
