/** JSON and JSON Lines, formatted and foldable. */

import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { extensionOf, formatCount } from "../../../model/paths/names";
import type { Position } from "../../../model/paths/position";
import { Loading, TextSizeButtons, ToolButton, Toolbar, textSizeStyle } from "../controls";
import { findSpans } from "../find";
import { RenderedSearchBar, useFindKey } from "../RenderedSearchBar";
import { useTask } from "../hooks";
import { PartNotice, holdsPart } from "../PartNotice";
import type { TextViewerProps } from "../props";
import { SourceInstead } from "../SourceInstead";
import { type TextSource, useTextSource } from "../text/source";
import { JsonText } from "./Excerpt";
import { type Entry, JsonFault, type Line, linesOf, tryJson } from "./parse";
import { Lines, Tree } from "./Tree";
import "./json.css";

type Parsed = { text: string } & ({ entries: Entry[] } | { lines: Line[] } | { fault: JsonFault });

/** Formats the text once all of it has arrived. If it isn't JSON, it says where, over the source. */
export function JsonViewer(props: TextViewerProps): JSX.Element {
  const source = useTextSource(props.text);
  const loading = source.loading.value;
  const last = useRef<Parsed>();
  const { value: parsed } = useTask(async () => {
    // A pause lets the page show that it is loading.
    await new Promise((resolve) => setTimeout(resolve));
    return loading ? last.current : (last.current = parse(source, props.fileName ?? ""));
  }, [source, loading]);

  if (!parsed) return <Loading />;
  if (!("fault" in parsed))
    return <Formatted parsed={parsed} source={source} tools={props.tools} />;
  const { line, column } = positionOf(parsed.text, parsed.fault.offset);
  const reason = `This can't be formatted: ${parsed.fault.message}, at line ${line}, column ${column}.`;
  return <SourceInstead {...props} reason={reason} position={{ line, column }} />;
}

interface FormattedProps extends Pick<TextViewerProps, "tools"> {
  parsed: Exclude<Parsed, { fault: JsonFault }>;
  source: TextSource;
}

function Formatted({ parsed, source, tools }: FormattedProps): JSX.Element {
  const { text } = parsed;
  const scroller = useRef<HTMLDivElement>(null);
  const [folded, setFolded] = useState("lines" in parsed);
  const [search, setSearch] = useState<{ query: string; current: number }>();
  const openSearch = (): void => setSearch((search) => search ?? { query: "", current: 0 });
  useFindKey(scroller, openSearch);
  const matches = useMemo(() => findSpans(text, search?.query ?? ""), [text, search?.query]);
  const current = Math.min(search?.current ?? 0, matches.length - 1);
  const context = useMemo(() => ({ text, matches, current: matches[current] }), [matches, current]);
  // A new key forgets what the user has folded.
  const content = useMemo(
    () =>
      "lines" in parsed ? (
        <Lines key={{}} lines={parsed.lines} folded={folded} />
      ) : (
        <Tree key={{}} entries={parsed.entries} folded={folded} />
      ),
    [parsed, folded],
  );
  const digits = "lines" in parsed ? String(parsed.lines.at(-1)?.number).length : 0;
  return (
    <>
      <PartNotice source={source} />
      <div
        ref={scroller}
        class="json-viewer"
        style={{ ...textSizeStyle(), "--digits": digits }}
        role="group"
        aria-label="JSON"
        tabIndex={0}
      >
        <JsonText.Provider value={context}>{content}</JsonText.Provider>
        {!text.trim() && <p class="empty">This file is empty.</p>}
      </div>
      {search ? (
        <RenderedSearchBar
          query={search.query}
          count={matches.length}
          current={current}
          isPartial={holdsPart(source)}
          onQuery={(query) => setSearch({ query, current: 0 })}
          onCurrent={(current) => setSearch({ ...search, current })}
          onClose={() => {
            setSearch(undefined);
            scroller.current?.focus({ preventScroll: true });
          }}
        />
      ) : (
        <Toolbar>
          {tools}
          {"lines" in parsed && (
            <span class="toolbar-fact clip">{formatCount(parsed.lines.length, "line")}</span>
          )}
          <ToolButton
            icon={folded ? "unfold" : "fold"}
            label={folded ? "Unfold" : "Fold"}
            onClick={() => setFolded(!folded)}
          />
          <ToolButton icon="search" label="Search" onClick={openSearch} />
          <TextSizeButtons />
        </Toolbar>
      )}
    </>
  );
}

function parse(source: TextSource, fileName: string): Parsed {
  const held = source.buffer.toString();
  const wholeLines = source.extent.peek().atEnd ? held : held.slice(0, held.lastIndexOf("\n") + 1);
  const asLines = (): Parsed => ({ text: wholeLines || held, lines: linesOf(wholeLines || held) });
  const namedLines = ["jsonl", "ndjson"].includes(extensionOf(fileName));
  // A bracket on a line of its own begins one indented value, whatever the name says.
  if (namedLines && !/^\s*[[{] *\n/.test(held)) return asLines();
  const entries = tryJson(held);
  if (!(entries instanceof JsonFault)) return { text: held, entries };
  // Logs with a value on each line are often named .json.
  const [firstLine] = /^\s*[[{].*\n\s*(?=[[{])/.exec(held) ?? [];
  const isLines = namedLines || (firstLine && Array.isArray(tryJson(firstLine)));
  return isLines ? asLines() : { text: held, fault: entries };
}

function positionOf(text: string, offset: number): Required<Position> {
  const lines = text.slice(0, offset).split("\n");
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}
