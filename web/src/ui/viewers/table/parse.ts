/** Reads delimited text as a table. Cells stay the text that they are in the file. */

import Papa from "papaparse";

/** The cells of a file, without its empty rows. */
export interface Table {
  /** The lines above the header, as exports from spreadsheets have them. */
  titles: string[];
  header: string[];
  rows: string[][];
  /** What is wrong with the file, or what was left out of it. */
  problem?: string;
}

const MAX_ROWS = 200_000;
const MAX_TITLES = 8;
const SAMPLE_CHARS = 64 << 10;
const SLICE_CHARS = 256 << 10;
const DELIMITERS = [",", "\t", ";", "|"];

/**
 * Guesses the delimiter and the header. It works in slices, so that a large table doesn't freeze
 * the page.
 */
export function parseTable(source: string, abort: AbortSignal): Promise<Table> {
  const [hint = "", hinted] = /^"?sep=(.)"?\n/i.exec(source) ?? [];
  const text = source.slice(hint.length);
  const rows: string[][] = [];
  let problem: string | undefined;
  return new Promise((resolve) => {
    const finish = (): void => resolve({ ...splitHeader(rows), problem });
    Papa.parse<string[]>(text, {
      delimiter: hinted ?? chooseDelimiter(text.slice(0, SAMPLE_CHARS)),
      newline: "\n",
      chunkSize: SLICE_CHARS,
      chunk({ data, errors }: Papa.ParseResult<string[]>, parser: Papa.Parser) {
        if (errors.some(({ code }) => code === "MissingQuotes")) {
          problem =
            "A quotation mark is never closed, so the last cell holds the rest of the file.";
        }
        for (const row of data) if (filled(row) > 0) rows.push(row);
        if (rows.length > MAX_ROWS) {
          rows.length = MAX_ROWS;
          problem = `Only the first ${MAX_ROWS.toLocaleString("en")} rows are shown. The source has all.`;
          return parser.abort();
        }
        parser.pause();
        setTimeout(() => abort.aborted || parser.resume());
      },
      complete: finish,
    } as Papa.ParseConfig<string[]>);
    if (!text) finish();
  });
}

/** The delimiter that gives the most rows one width. Titles and decimal commas fool an average. */
function chooseDelimiter(sample: string): string {
  const scores = DELIMITERS.map((delimiter) => {
    const { data } = Papa.parse<string[]>(sample, { delimiter, newline: "\n", preview: 50 });
    const { width, count } = commonWidth(
      data.map((row) => row.length).filter((width) => width > 1),
    );
    return count * 1000 + width;
  });
  return DELIMITERS[scores.indexOf(Math.max(...scores))] ?? ",";
}

function splitHeader(rows: string[][]): Omit<Table, "problem"> {
  const { width } = commonWidth(rows.slice(0, 50).map(filled));
  const found = rows.slice(0, MAX_TITLES + 1).findIndex((row) => filled(row) > width / 2);
  // A header whose first cell is blank, as over an index column, is still the header.
  const at = (rows[0]?.[0] ?? "").trim() ? Math.max(0, found) : 0;
  return {
    titles: rows.slice(0, at).map((row) => row.filter((cell) => cell.trim()).join(" · ")),
    header: rows[at] ?? [],
    rows: rows.slice(at + 1),
  };
}

function commonWidth(widths: number[]): { width: number; count: number } {
  const counted = widths.map((width) => ({
    width,
    count: widths.filter((w) => w === width).length,
  }));
  return (
    counted.sort((a, b) => b.count - a.count || b.width - a.width)[0] ?? { width: 0, count: 0 }
  );
}

function filled(row: string[]): number {
  return row.filter((cell) => cell.trim()).length;
}
