/** CSV and TSV as a table. A tap on a row shows all of it. */

import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { Sheet } from "../../Sheet";
import { formatCount, formatSize } from "../../../model/paths/names";
import { Notice, SizeTools, Toolbar, Waiting } from "../../../features/reader/page-parts";
import { useRowsInView, useTask } from "../hooks";
import { type Table, readTable } from "./parse";
import type { RenderedProps } from "../../../features/reader/file/FilePage";
import "./table.css";

const ROW_HEIGHT = 44;
const MAX_COLUMNS = 100;
const COLUMN_CHARS = { least: 3, most: 32 };
const SAMPLE_ROWS = 500;
const NUMBER = /^[-+−(]?[$€£]?\d[\d.,' ]*(?:e[-+]?\d+|%|\))?$/i;

export function TableView({ text, children }: RenderedProps): JSX.Element {
  const { start, end, size, atEnd } = text.extent.value;
  const busy = text.busy.value;
  // The first rows show at once, and the rest when all have come.
  const { value: table } = useTask(
    async (abort) => {
      const source = text.buffer.toString();
      if (busy && !source) return undefined;
      const read = await readTable(
        atEnd ? source : source.slice(0, source.lastIndexOf("\n") + 1),
        abort,
      );
      return busy ? { ...read, problem: undefined } : read;
    },
    [busy, end > 0],
  );
  const columns = useMemo(
    () => table?.rows.reduce((most, row) => Math.max(most, row.length), table.header.length) ?? 0,
    [table],
  );
  return (
    <>
      {!busy && end - start < size && (
        <Notice
          text={`Only ${formatSize(end - start)} of ${formatSize(size)} are in this table. The source pages through all.`}
        />
      )}
      {table?.problem && <Notice failed text={table.problem} />}
      {columns > MAX_COLUMNS && (
        <Notice text={`The first ${MAX_COLUMNS} columns are shown. Tap a row for the rest.`} />
      )}
      {table && table.titles.length > 0 && (
        <p class="table-titles small">{table.titles.join("\n")}</p>
      )}
      {!table && <Waiting />}
      {table && columns === 0 && <p class="empty">This file is empty.</p>}
      {table && columns > 0 && <Grid table={table} columns={Math.min(columns, MAX_COLUMNS)} />}
      <Toolbar>
        {children}
        <span class="reader-fact">
          {table && (busy ? "Loading…" : formatCount(table.rows.length, "row"))}
        </span>
        <SizeTools />
      </Toolbar>
    </>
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
      <Cell class={numeric ? "number" : undefined}>{row[column]?.slice(0, 200)}</Cell>
    ));
  const widths = [String(rows.length).length, ...layout.map(({ width }) => width)];
  const record = opened === undefined ? undefined : rows[opened];
  return (
    <div ref={scroller} class="reader-table" role="group" aria-label="Table" tabIndex={0}>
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
        <Sheet title={`Row ${(opened ?? 0) + 1}`} onClose={() => setOpened(undefined)}>
          <dl class="table-record">
            {record.map((cell, column) => (
              <div>
                <dt class="small muted">{header[column] || `Column ${column + 1}`}</dt>
                <dd>{cell}</dd>
              </div>
            ))}
          </dl>
        </Sheet>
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
