/** The changes to one file, in one column, so that they read at the width of a phone. */

import { Decoration, GutterMarker, gutter } from "@codemirror/view";
import type { ComponentChildren, JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { createEditor, decorateInView, highlight, linesIn, topLine } from "../code/editor";
import {
  EmptyState,
  TextButton,
  TextSizeButtons,
  Toolbar,
  WrapButton,
  textSizeStyle,
} from "../controls";
import { useAbortableEffect } from "../hooks";
import type { InlineProps } from "../props";
import { type DiffRow, parseDiff } from "./parse";
import "./diff.css";

const SIGNS = { added: "+", removed: "−", context: " ", note: " " };

interface Props extends InlineProps {
  /** A unified diff of one file, as git writes it. */
  diff: string | undefined;
  /** Shown above the toolbar while `diff` is undefined. */
  placeholder?: ComponentChildren;
  /** A name or a path, which chooses the syntax colours. */
  fileName?: string;
  /** Adds "Open file" to the toolbar. `line` is that of the first change in or below the view. */
  onOpenFile?: (line: number | undefined) => void;
}

/** Shows a diff with line numbers and syntax colours, and marks the words that changed. */
export function DiffViewer(props: Props): JSX.Element {
  const { diff, fileName = "", onOpenFile, inline } = props;
  const rows = useMemo(() => (diff === undefined ? [] : parseDiff(diff)), [diff]);
  // A binary file, a rename or a new mode has only notes.
  const hasLines = rows.some(({ kind }) => kind !== "note");
  const parent = useRef<HTMLDivElement>(null);
  const firstInView = useRef((): number => 0);

  useAbortableEffect(
    (abort) => {
      if (!parent.current) return;
      // Notes are drawn over empty lines, where they can't mislead the grammar.
      const doc = rows.map(({ kind, text }) => (kind === "note" ? "" : text)).join("\n");
      const extensions = [rowNumbers(rows), rowColours(rows)];
      const view = createEditor(
        { parent: parent.current, doc, label: "Changes", extensions },
        abort,
      );
      firstInView.current = () => view.state.doc.lineAt(topLine(view).from).number - 1;
      void highlight(view, fileName, abort);
    },
    [rows, fileName],
  );

  const count = (kind: DiffRow["kind"]): number => rows.filter((row) => row.kind === kind).length;
  const lineInView = (): number | undefined => {
    const below = rows.slice(firstInView.current());
    const first = (kind: DiffRow["kind"]) => below.find((row) => row.kind === kind);
    return (first("added") ?? first("context"))?.line;
  };
  return (
    <>
      {diff === undefined && props.placeholder}
      {diff !== undefined && rows.length === 0 && (
        <EmptyState
          icon="check"
          title="No lines differ"
          text="The file is empty, or its changes are gone."
        />
      )}
      {rows.length > 0 && !hasLines && (
        <EmptyState
          icon="file"
          title="No lines to show"
          text={rows.map(({ text }) => text).join(" · ")}
        />
      )}
      {hasLines && (
        <div class={`code-viewer diff-viewer ${inline ? "inline" : ""}`} style={textSizeStyle()}>
          <div ref={parent} />
        </div>
      )}
      {!inline && (
        <Toolbar>
          {onOpenFile && (
            <TextButton onClick={() => onOpenFile(lineInView())}>Open file</TextButton>
          )}
          <span class="toolbar-fact">
            {hasLines && (
              <>
                <span class="diff-count-added">+{count("added")}</span>{" "}
                <span class="diff-count-removed">−{count("removed")}</span>
              </>
            )}
          </span>
          <WrapButton />
          <TextSizeButtons />
        </Toolbar>
      )}
    </>
  );
}

class RowNumber extends GutterMarker {
  constructor(private readonly row: DiffRow) {
    super();
    this.elementClass = `diff-${row.kind}`;
  }

  override eq({ row }: RowNumber): boolean {
    return row === this.row;
  }

  override toDOM(): Node {
    return document.createTextNode(`${this.row.line ?? ""} ${SIGNS[this.row.kind]}`);
  }
}

function rowNumbers(rows: DiffRow[]) {
  const line = rows.reduce((most, row) => Math.max(most, row.line ?? 0), 0);
  return gutter({
    initialSpacer: () => new RowNumber({ kind: "context", text: "", line }),
    lineMarker(view, { from }) {
      const row = rows[view.state.doc.lineAt(from).number - 1];
      return row ? new RowNumber(row) : null;
    },
  });
}

function rowColours(rows: DiffRow[]) {
  return decorateInView((from, to, view) =>
    [...linesIn(view, from, to)].flatMap((line) => {
      const row = rows[line.number - 1];
      if (!row) return [];
      const attributes: Record<string, string> = {};
      if (row.kind === "note") attributes["data-note"] = row.text;
      if (row.ending) attributes["data-ending"] = row.ending;
      const tint = Decoration.line({ class: `diff-${row.kind}`, attributes }).range(line.from);
      const [start = 0, end = 0] = row.changed ?? [];
      if (start === end) return [tint];
      return [
        tint,
        Decoration.mark({ class: "diff-words" }).range(line.from + start, line.from + end),
      ];
    }),
  );
}
