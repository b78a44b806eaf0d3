/** Searches the text that a terminal holds, by the rules of `searchHistory`. */

import { HISTORY_MATCHES } from "../../protocol/generated/limits";
import type { HistoryMatch, HistoryMatches } from "../../protocol/messages";
import type { SearchRequest } from "./history-search";
import { type Positions, compare } from "./positions";

/** The matches in the logical lines that have a row from `first` to `last`, oldest first. */
export function matchesIn(
  positions: Positions,
  query: string,
  first = 0,
  last = positions.buffer.length - 1,
): HistoryMatch[] {
  const { buffer } = positions;
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");
  const matches: HistoryMatch[] = [];
  let row = first;
  while (row > 0 && buffer.getLine(row)?.isWrapped) row--;
  let { line, column } = positions.at({ row, col: 0 });
  for (; row <= last; line++, column = 0) {
    const start = row;
    let text = "";
    do text += buffer.getLine(row)?.translateToString(false, 0, positions.cellsIn(row)) ?? "";
    while (buffer.getLine(++row)?.isWrapped);
    let columns: number[] | undefined;
    for (const { index, 0: found } of text.trimEnd().matchAll(pattern)) {
      columns ??= columnsOfText(positions, start, row);
      const [from = 0, to = 0] = [columns[index], columns[index + found.length]];
      matches.push({ line, column: column + from, width: Math.max(1, to - from) });
    }
  }
  return matches;
}

/** Answers a request from the whole buffer. */
export function searchBuffer(
  positions: Positions,
  { query, before, after }: SearchRequest,
): HistoryMatches {
  const all = matchesIn(positions, query);
  const total = all.length;
  if (after && !before) {
    const older = all.filter((match) => compare(match, after) <= 0).length;
    return { total, older, matches: all.slice(older, older + HISTORY_MATCHES) };
  }
  const end = before ? all.filter((match) => compare(match, before) < 0).length : total;
  const older = Math.max(0, end - HISTORY_MATCHES);
  return { total, older, matches: all.slice(older, end) };
}

/** For the line in the rows before `end`: the column of each index in its text, and of its end. */
function columnsOfText(positions: Positions, start: number, end: number): number[] {
  const columns: number[] = [];
  let column = 0;
  for (let row = start; row < end; row++) {
    const [line, cells] = [positions.buffer.getLine(row), positions.cellsIn(row)];
    for (let col = 0; col < cells; col++, column++) {
      const cell = line?.getCell(col);
      const length = cell?.getWidth() === 0 ? 0 : cell?.getChars().length || 1;
      for (let unit = 0; unit < length; unit++) columns.push(column);
    }
  }
  columns.push(column);
  return columns;
}
