/** JSON values as rows that fold. */

import type { JSX } from "preact";
import { useContext, useMemo, useState } from "preact/hooks";
import { formatCount } from "../../../model/paths/names";
import { Excerpt, JsonText, useMatchIn } from "./Excerpt";
import { PAGE_SIZE, Paged } from "./Paged";
import { type Entry, JsonFault, type Line, tryJson, unfoldWithin } from "./parse";

/** How many rows unfolding a value adds, where its inner values fit. */
const UNFOLDED_ROWS = 400;
const PREVIEW_CHARS = 300;

/** The top of a document. With `folded`, only its outermost value is unfolded. */
export function Tree({ entries, folded }: { entries: Entry[]; folded: boolean }): JSX.Element {
  const unfolded = useMemo(
    () => unfoldWithin(entries, folded ? 0 : UNFOLDED_ROWS, PAGE_SIZE),
    [entries],
  );
  return <Rows entries={entries} unfolded={unfolded} />;
}

/** JSON Lines. With `folded`, each line takes one row. */
export function Lines({ lines, folded }: { lines: Line[]; folded: boolean }): JSX.Element {
  const { current } = useContext(JsonText);
  const draw = (line: Line): JSX.Element => <LineRow key={line.from} line={line} folded={folded} />;
  return <Paged items={lines} match={current} draw={draw} />;
}

function LineRow({ line, folded }: { line: Line; folded: boolean }): JSX.Element {
  const { text } = useContext(JsonText);
  const parsed = useMemo(() => tryJson(text, line), [line]);
  const unfolded = useMemo(
    () => new Set(folded || parsed instanceof JsonFault ? [] : parsed),
    [parsed],
  );
  return (
    <div class="json-line" data-line={line.number}>
      {parsed instanceof JsonFault ? (
        <div class="json-row">
          <Excerpt span={line} />
          <p class="json-fault">Not formatted: {parsed.message}.</p>
        </div>
      ) : (
        <Rows entries={parsed} unfolded={unfolded} />
      )}
    </div>
  );
}

interface RowsProps {
  entries: Entry[];
  /** The values that are unfolded until the user says otherwise. */
  unfolded: Set<Entry>;
}

function Rows({ entries, unfolded }: RowsProps): JSX.Element {
  const { text } = useContext(JsonText);
  const [first] = entries;
  const match = useMatchIn({ from: (first?.key ?? first)?.from ?? 0, to: entries.at(-1)?.to ?? 0 });
  const last = entries.findLastIndex(({ from }) => text[from] !== "/");
  const draw = (entry: Entry, index: number): JSX.Element => {
    const comma = index < last && text[entry.from] !== "/" ? "," : "";
    return entry.children?.length ? (
      <Foldable key={entry.from} entry={entry} comma={comma} unfolded={unfolded} />
    ) : (
      <div key={entry.from} class="json-row">
        <Key entry={entry} />
        <Excerpt span={entry} kind={kindOf(text.charAt(entry.from))} />
        {comma}
      </div>
    );
  };
  return <Paged items={entries} match={match} draw={draw} />;
}

function Foldable(props: { entry: Entry; comma: string; unfolded: Set<Entry> }): JSX.Element {
  const { entry, comma } = props;
  const { children = [], from, to } = entry;
  const { text } = useContext(JsonText);
  const match = useMatchIn(entry);
  const [chosen, setChosen] = useState<{ unfolded: Set<Entry>; despite?: unknown }>();
  const unfolded = chosen?.unfolded ?? props.unfolded;
  const open = unfolded.has(entry) || (match !== undefined && match !== chosen?.despite);
  const toggle = (): void => {
    if (getSelection()?.toString()) return;
    const unfolded = open ? new Set<Entry>() : unfoldWithin([entry], UNFOLDED_ROWS, PAGE_SIZE);
    setChosen({ unfolded, despite: match });
  };
  // A value that the search has unfolded stays so, or ending the search would hide what it found.
  if (open && !unfolded.has(entry)) setChosen({ unfolded: new Set([entry]) });
  const count = useMemo(() => children.filter((it) => text[it.from] !== "/").length, [entry]);
  return (
    <>
      <div
        class={open ? "json-row" : "json-row folded"}
        role="button"
        tabIndex={0}
        aria-expanded={open}
        onClick={toggle}
        onKeyDown={(event) => {
          if (event.key !== "Enter" && event.key !== " ") return;
          event.preventDefault();
          toggle();
        }}
      >
        <span>
          <Key entry={entry} />
          {open && text[from]}
        </span>
        {!open && <span class="json-preview">{previewOf(text, entry) + comma}</span>}
        {!open && <small>{formatCount(count, text[from] === "[" ? "item" : "key")}</small>}
      </div>
      {open && (
        <>
          <div class="json-children">
            <Rows entries={children} unfolded={unfolded} />
          </div>
          <div class="json-row">{text.charAt(to - 1) + comma}</div>
        </>
      )}
    </>
  );
}

function Key({ entry: { key } }: { entry: Entry }): JSX.Element | null {
  if (!key) return null;
  return (
    <>
      <Excerpt span={key} kind="json-key" />
      {": "}
    </>
  );
}

function previewOf(text: string, { from, to }: Entry): string {
  const start = text.slice(from, Math.min(to, from + PREVIEW_CHARS)).replace(/\n\s*/g, " ");
  return to - from > PREVIEW_CHARS ? `${start}…` : start;
}

function kindOf(first: string): string | undefined {
  if (first === '"') return "json-string";
  if (first === "/") return "muted";
  return "[{".includes(first) ? undefined : "json-literal";
}
