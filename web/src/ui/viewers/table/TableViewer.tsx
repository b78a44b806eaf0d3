/** CSV and TSV as a table. A tap on a row shows all of it. */

import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { extensionOf, formatCount } from "../../../model/paths/names";
import { Banner, Loading, TextSizeButtons, Toolbar, textSizeStyle } from "../controls";
import { useRowsInView, useTask } from "../hooks";
import { type Table, parseTable } from "./parse";
import { PartNotice } from "../PartNotice";
import type { TextViewerProps } from "../props";
import { RowSheet } from "./RowSheet";
import { useTextSource } from "../text/source";
import "./table.css";

const ROW_HEIGHT = 44;
const MAX_COLUMNS = 100;
const COLUMN_CHARS = { least: 3, most: 32 };
const SAMPLE_ROWS = 500;
const NUMBER = /^[-+−(]?[$€£]?\d[\d.,' ]*(?:e[-+]?\d+|%|\))?$/i;
const SEPARATOR_NAMES: Record<string, string | undefined> = {
  ",": "Comma",
  ";": "Semicolon",
  "\t": "Tab",
  "|": "Bar",
  "": "Unsplit",
};

/** Shows delimited text. Only the rows near the view are drawn. */
export function TableViewer({ text, fileName = "", tools }: TextViewerProps): JSX.Element {
  const source = useTextSource(text);
  const { end, atEnd } = source.extent.value;
  const [chosen, setChosen] = useState<string>();
  const loading = source.loading.value;
  // The first rows show at once, and the rest when all have come.
  const { value: table } = useTask(
    async (abort) => {
      const csv = source.buffer.toString();
      if (loading && !csv) return undefined;
      const wholeLines = atEnd ? csv : csv.slice(0, csv.lastIndexOf("\n") + 1);
      const usual = extensionOf(fileName) === "tsv" ? "\t" : ",";
      const read = await parseTable(wholeLines, { usual, chosen }, abort);
      return loading ? { ...read, problem: undefined } : read;
    },
    [source, loading, end > 0, chosen],
  );
  const columns = useMemo(
    () => table?.rows.reduce((most, row) => Math.max(most, row.length), table.header.length) ?? 0,
    [table],
  );
  return (
    <>
      <PartNotice source={source} />
      {table?.problem && <Banner failed text={table.problem} />}
      {columns > MAX_COLUMNS && (
        <Banner text={`The first ${MAX_COLUMNS} columns are shown. Tap a row for the rest.`} />
      )}
      {table && table.titles.length > 0 && (
        <p class="table-titles small">{table.titles.join("\n")}</p>
      )}
      {!table && <Loading />}
      {table && columns === 0 && <p class="empty">This file is empty.</p>}
      {table && columns > 0 && <Grid table={table} columns={Math.min(columns, MAX_COLUMNS)} />}
      <Toolbar>
        {tools}
        <span class="toolbar-fact table-count">
          {table && (loading ? "Loading…" : formatCount(table.rows.length, "row"))}
        </span>
        {table && <SeparatorMenu separator={table.separator} onChoose={setChosen} />}
        <TextSizeButtons />
      </Toolbar>
    </>
  );
}

/** The separator is a guess, so it is named and can be changed. */
function SeparatorMenu(props: { separator: string; onChoose: (it: string) => void }): JSX.Element {
  const { separator, onChoose } = props;
  return (
    <select
      class="table-separator"
      aria-label="Separator"
      value={separator}
      onChange={({ currentTarget }) => onChoose(currentTarget.value)}
    >
      {[...new Set([...Object.keys(SEPARATOR_NAMES), separator])].map((each) => (
        <option value={each}>{SEPARATOR_NAMES[each] ?? `“${each}”`}</option>
      ))}
    </select>
  );
}

function Grid({
  table: { header, rows },
  columns,
}: {
  table: Table;
  columns: number;
}): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const { from, to } = useRowsInView(scroller, ROW_HEIGHT, rows.length);
  const [opened, setOpened] = useState<number>();
  const layout = useMemo(() => measure(header, rows.slice(0, SAMPLE_ROWS), columns), [rows]);
  const cells = (row: string[], Cell: "th" | "td"): JSX.Element[] =>
    layout.map(({ numeric }, column) => (
      <Cell class={numeric ? "number" : undefined}>
        {row[column]?.slice(0, 200).replace(/\r\n?|\n/g, "↵")}
      </Cell>
    ));
  const widths = [String(rows.length).length, ...layout.map(({ width }) => width)];
  const record = opened === undefined ? undefined : rows[opened];
  return (
    <div
      ref={scroller}
      class="table-viewer"
      style={textSizeStyle()}
      role="group"
      aria-label="Table"
      tabIndex={0}
    >
      <table
        aria-rowcount={rows.length + 1}
        style={{ width: `${widths.reduce((a, b) => a + b + 3, 0)}ch` }}
      >
        <colgroup>
          {widths.map((width) => (
            <col style={{ width: `${width + 3}ch` }} />
          ))}
        </colgroup>
        <thead>
          <tr>
            <th class="number">#</th>
            {cells(header, "th")}
          </tr>
        </thead>
        <tbody>
          <tr aria-hidden style={{ height: from * ROW_HEIGHT }} />
          {rows.slice(from, to).map((row, index) => (
            <tr
              key={from + index}
              aria-rowindex={from + index + 2}
              onClick={() => getSelection()?.toString() || setOpened(from + index)}
            >
              <th scope="row" class="number">
                {from + index + 1}
              </th>
              {cells(row, "td")}
            </tr>
          ))}
          <tr aria-hidden style={{ height: (rows.length - to) * ROW_HEIGHT }} />
        </tbody>
      </table>
      {record && (
        <RowSheet
          number={(opened ?? 0) + 1}
          header={header}
          cells={record}
          onClose={() => setOpened(undefined)}
        />
      )}
    </div>
  );
}

function measure(header: string[], sample: string[][], columns: number) {
  return Array.from({ length: columns }, (_, column) => {
    const cells = sample.map((row) => row[column] ?? "").filter(Boolean);
    // East Asian characters take two columns.
    const lengths = [header[column] ?? "", ...cells].map(
      (cell) => cell.slice(0, 64).replace(/[\u2e80-\uffef]/g, "  ").length,
    );
    return {
      width: Math.min(COLUMN_CHARS.most, Math.max(COLUMN_CHARS.least, ...lengths)),
      numeric: cells.length > 0 && cells.every((cell) => NUMBER.test(cell.trim())),
    };
  });
}
