/**
 * Splits delimited text into cells. Parsers of RFC 4180 take any cell that begins with a quotation
 * mark for a quoted one, so `"Hello" she said` swallows the rows after it. Here a cell is quoted
 * only if its closing mark ends it, and any other is kept as it is written.
 */

/** One record. A blank line has no cells. */
export interface Row {
  cells: string[];
  /** A cell begins with a quotation mark, and the closing one is missing or isn't at its end. */
  quote?: "unclosed" | "closed early";
}

/** An empty `separator` leaves each record whole. Without `quoting`, quotation marks are text. */
export function* splitRows(text: string, separator: string, quoting = true): Generator<Row> {
  const stop = separator && `\\u{${separator.charCodeAt(0).toString(16)}}`;
  const plain = new RegExp(`[^${stop}\\r\\n]*`, "uy");
  const opening = separator === " " ? /"/y : / *"/y;
  const closing = new RegExp(` *?(?=[${stop}\\r\\n]|$)`, "uy");
  const endOf = (pattern: RegExp, at: number): number => {
    pattern.lastIndex = at;
    return pattern.test(text) ? pattern.lastIndex : -1;
  };
  for (let at = 0; at < text.length; at += text.startsWith("\r\n", at) ? 2 : 1) {
    const row: Row = { cells: [] };
    for (let more = !"\r\n".includes(text.charAt(at)); more; at += Number(more)) {
      const from = quoting ? endOf(opening, at) : -1;
      const to = from < 0 ? -1 : closingQuote(text, from);
      let end = to < 0 ? -1 : endOf(closing, to + 1);
      if (end >= 0) {
        row.cells.push(text.slice(from, to).replaceAll('""', '"'));
      } else {
        end = endOf(plain, at);
        row.cells.push(text.slice(at, end));
        if (from >= 0) row.quote = to < 0 || to > end ? "unclosed" : "closed early";
      }
      at = end;
      more = text[at] === separator;
    }
    yield row;
  }
}

/** The first quotation mark from `from` on that isn't doubled, or -1. */
function closingQuote(text: string, from: number): number {
  let at = text.indexOf('"', from);
  while (at >= 0 && text[at + 1] === '"') at = text.indexOf('"', at + 2);
  return at;
}
