/** Terminal rows, and the lines that they make once soft wraps are joined. */

export interface Row {
  text: string;
  /** The terminal wrapped the row above onto this one. */
  wrapped: boolean;
}

/** A place in the rows. `index` counts UTF-16 units of the row's text, not cells. */
export interface Point {
  row: number;
  index: number;
}

export interface Range {
  row: number;
  from: number;
  to: number;
}

/** Text that was put together from pieces of rows, and knows where each piece is shown. */
export class Excerpt {
  text = "";
  private readonly pieces: { offset: number; range: Range }[] = [];

  /** Text without a range stands for something that isn't shown, such as a line break. */
  append(text: string, range?: Range): void {
    if (range) this.pieces.push({ offset: this.text.length, range });
    this.text += text;
  }

  appendSlice(source: Excerpt, from: number, to: number): void {
    let offset = this.text.length;
    for (const range of source.ranges(from, to)) {
      this.pieces.push({ offset, range });
      offset += range.to - range.from;
    }
    this.text += source.text.slice(from, to);
  }

  ranges(from: number, to: number): Range[] {
    const found: Range[] = [];
    for (const { offset, range } of this.pieces) {
      if (offset >= to) break;
      const start = range.from + Math.max(0, from - offset);
      const end = Math.min(range.to, range.from + to - offset);
      if (start < end) found.push({ row: range.row, from: start, to: end });
    }
    return found;
  }
}

export interface Line {
  excerpt: Excerpt;
  firstRow: number;
  lastRow: number;
}

export function joinSoftWraps(rows: readonly Row[]): Line[] {
  const lines: Line[] = [];
  rows.forEach(({ text, wrapped }, row) => {
    let line = lines.at(-1);
    if (!line || !wrapped) {
      line = { excerpt: new Excerpt(), firstRow: row, lastRow: row };
      lines.push(line);
    }
    line.lastRow = row;
    // Runtimes print no-break spaces for layout; a name that holds one is far rarer.
    line.excerpt.append(text.replaceAll("\u00a0", " "), { row, from: 0, to: text.length });
  });
  return lines;
}

export function covers(ranges: readonly Range[], { row, index }: Point): boolean {
  return ranges.some((range) => range.row === row && range.from <= index && index < range.to);
}

export function overlap(some: readonly Range[], others: readonly Range[]): boolean {
  return some.some((a) => others.some((b) => a.row === b.row && a.from < b.to && b.from < a.to));
}
