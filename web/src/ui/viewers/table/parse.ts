/** Reads delimited text as a table. Cells stay the text that they are in the file. */

import { splitRows } from "./split";

/** The cells of a file. */
export interface Table {
  /** The lines above the header, as exports from spreadsheets have them. */
  titles: string[];
  header: string[];
  /** A blank line between two rows is a row without cells. */
  rows: string[][];
  /** What the cells were split at. Empty if they weren't. */
  separator: string;
  /** What is wrong with the file, or what was left out of it. */
  problem?: string;
}

/** What is known about a file besides its text. */
export interface TableHints {
  /** The separator that the file's name suggests. */
  usual: string;
  /** The separator that the user chose. */
  chosen?: string;
}

const MAX_ROWS = 200_000;
const MAX_TITLES = 8;
const SAMPLE = { chars: 256 << 10, rows: 50 };
const CELLS_PER_SLICE = 50_000;
const SEPARATORS = [",", "\t", ";", "|"];

/**
 * Guesses the separator and the header. It works in slices, so that a large table doesn't freeze
 * the page.
 */
export async function parseTable(
  source: string,
  { usual, chosen }: TableHints,
  abort: AbortSignal,
): Promise<Table> {
  const [hint = "", hinted] = /^"?sep=(.)"?[,;\t ]*(?:\r\n?|\n)/i.exec(source) ?? [];
  const text = source.slice(hint.length);
  const separator = chosen ?? hinted ?? chooseSeparator(text.slice(0, SAMPLE.chars), usual);
  const { rows, problem } = await readRows(text, separator, true, abort);
  while (rows.at(-1)?.length === 0) rows.pop();
  return { ...splitHeader(rows), separator, problem };
}

async function readRows(
  text: string,
  separator: string,
  quoting: boolean,
  abort: AbortSignal,
): Promise<Pick<Table, "rows" | "problem">> {
  const rows: string[][] = [];
  let problem: string | undefined;
  let cellsInSlice = 0;
  for (const { cells, quote } of splitRows(text, separator, quoting)) {
    // TSV as such has no quoting. A spreadsheet adds it, but never leaves a stray mark.
    if (quote && separator === "\t") return readRows(text, separator, false, abort);
    if (rows.length > MAX_ROWS) {
      problem = `Only the first ${MAX_ROWS.toLocaleString("en")} rows are shown. The source has all.`;
      break;
    }
    if (rows.length > 0 || cells.length > 0) rows.push(cells);
    if (quote === "unclosed") {
      const start = cells.join(separator).slice(0, 24);
      problem ??= `A quotation mark is never closed in the row that begins “${start}”. It is shown as text.`;
    }
    if ((cellsInSlice += cells.length + 1) > CELLS_PER_SLICE) {
      cellsInSlice = 0;
      await new Promise((resolve) => setTimeout(resolve));
      abort.throwIfAborted();
    }
  }
  return { rows, problem };
}

/** The separator that gives the most rows one width. Titles and decimal commas fool an average. */
function chooseSeparator(sample: string, usual: string): string {
  let best = { separator: "", score: -Infinity };
  for (const separator of new Set([usual, ...SEPARATORS])) {
    const rows: string[][] = [];
    let strayQuotes = 0;
    for (const { cells, quote } of splitRows(sample, separator)) {
      if (quote) strayQuotes++;
      if (cells.length > 0 && rows.push(cells) === SAMPLE.rows) break;
    }
    const split = rows.filter((row) => row.length > 1);
    const { width, count } = commonWidth(split);
    if (count === 0 || isPunctuation(rows, separator, usual)) continue;
    if (separator !== usual && split.length <= rows.length / 2) continue;
    const misfits = rows.length - rows.findIndex((row) => row.length === width) - count;
    // Tabs in a file that is named .tsv are no accident.
    const named = separator === usual && usual === "\t";
    const score =
      (named ? SAMPLE.rows + 1 : count - misfits - strayQuotes) * 1000 + Math.min(width, 999);
    if (score > best.score) best = { separator, score };
  }
  return best.separator;
}

/** Whether the file is one column, in which the separator is a part of text such as `Smith; John`. */
function isPunctuation(rows: string[][], separator: string, usual: string): boolean {
  const after = rows.flatMap((row) => row.slice(1));
  if (separator === "\t" || !after.every((cell) => /^ \D/.test(cell))) return false;
  return rows[0]?.length === 1 || (separator !== usual && rows.every((row) => row.length <= 2));
}

/** The header is the first row, unless titles stand above it. */
function splitHeader(rows: string[][]): Pick<Table, "titles" | "header" | "rows"> {
  const { width } = commonWidth(rows.slice(0, SAMPLE.rows).filter((row) => row.length > 0));
  const top = rows.slice(0, MAX_TITLES + 1);
  const found = top.findIndex((row) => filled(row).length > Math.max(1, width / 2));
  const above = top.slice(0, Math.max(0, found));
  // `name,,,` may be a header with unnamed columns. It is a title only if an empty row sets it apart.
  const apart = above.some((row) => filled(row).length === 0);
  const areTitles = apart || above.every((row) => row.length === 1 || row[0]?.startsWith("#"));
  const isData = top[found]?.some((cell) => /^\s*-?[\d.,]+\s*$/.test(cell)) && !apart;
  const at = areTitles && !isData && above.some((row) => filled(row).length) ? above.length : 0;
  return {
    titles: rows.slice(0, at).flatMap((row) => filled(row).join(" · ") || []),
    header: rows[at] ?? [],
    rows: rows.slice(at + 1),
  };
}

function commonWidth(rows: string[][]): { width: number; count: number } {
  const counted = rows.map(({ length: width }) => ({
    width,
    count: rows.filter((row) => row.length === width).length,
  }));
  return (
    counted.sort((a, b) => b.count - a.count || b.width - a.width)[0] ?? { width: 0, count: 0 }
  );
}

const filled = (row: string[]): string[] => row.filter((cell) => cell.trim());
