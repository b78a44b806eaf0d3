/** The changes to one file, in one column, so that they read at the width of a phone. */

import { Decoration, GutterMarker, gutter } from "@codemirror/view";
import type { JSX } from "preact";
import { useRef } from "preact/hooks";
import type { ChangedFile } from "../../../client/files/messages";
import { baseName, directoryOf, joinPath } from "../../../model/paths/names";
import { readsOf } from "../../../client/files/reads";
import { readWhole, textOf } from "../../../client/files/blobs";
import {
  Action,
  Blank,
  Header,
  Notice,
  Refusal,
  SizeTools,
  Tool,
  Toolbar,
  WrapTool,
  usePage,
  Waiting,
} from "../page-parts";
import { useAbortable, useTask } from "../../../ui/viewers/hooks";
import { type DiffRow, parseDiff } from "../../../ui/viewers/diff/parse";
import {
  createEditor,
  decorateInView,
  highlight,
  linesIn,
  topLine,
} from "../../../ui/viewers/code/editor";

const SIGNS = { added: "+", removed: "−", context: " ", note: " " };

export function DiffPage({ root, file }: { root: string; file: ChangedFile }): JSX.Element {
  const { reader } = usePage();
  const { files, id } = reader.source;
  const path = joinPath(root, file.path);
  const { value, error, again } = useTask(async (abort) => {
    const whole = await readWhole(
      readsOf(files),
      { type: "diff", id, path, area: file.area },
      abort,
    );
    return { rows: parseDiff(await textOf(whole)), truncated: whole.eof.truncated };
  }, []);
  const parent = useRef<HTMLDivElement>(null);
  const firstInView = useRef((): number => 0);

  useAbortable(
    (abort) => {
      if (!value || !parent.current) return;
      const { rows } = value;
      // Notes are drawn over empty lines, where they can't mislead the grammar.
      const doc = rows.map(({ kind, text }) => (kind === "note" ? "" : text)).join("\n");
      const extensions = [numbers(rows), tints(rows)];
      const view = createEditor(
        { parent: parent.current, doc, label: "Changes", extensions },
        abort,
      );
      firstInView.current = () => view.state.doc.lineAt(topLine(view).from).number - 1;
      void highlight(view, path, abort);
    },
    [value],
  );

  const rows = value?.rows ?? [];
  const count = (kind: DiffRow["kind"]): number => rows.filter((row) => row.kind === kind).length;
  const openFile = (): void => {
    const below = rows.slice(firstInView.current());
    const line = (
      below.find(({ kind }) => kind === "added") ?? below.find(({ kind }) => kind === "context")
    )?.line;
    reader.open({ kind: "file", path, position: line && line > 1 ? { line } : undefined });
  };
  return (
    <>
      <Header title={baseName(path)} place={directoryOf(path)}>
        <Tool icon="restart" label="Refresh" onClick={again} />
      </Header>
      {value?.truncated && (
        <Notice failed text="This diff is too long. Only its first 8 MiB are shown." />
      )}
      {error !== undefined && <Refusal error={error} onRetry={again} />}
      {!value && error === undefined && <Waiting />}
      {value && rows.length === 0 && (
        <Blank
          icon="check"
          title="No lines differ"
          text="The file is empty, or its changes are gone."
        />
      )}
      {rows.length > 0 && (
        <div class="reader-code reader-diff">
          <div ref={parent} />
        </div>
      )}
      <Toolbar>
        {file.status !== "deleted" && <Action onClick={openFile}>Open file</Action>}
        <span class="reader-fact">
          {value && (
            <>
              <span class="status-added">+{count("added")}</span>{" "}
              <span class="status-deleted">−{count("removed")}</span>
            </>
          )}
        </span>
        <WrapTool />
        <SizeTools />
      </Toolbar>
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

function numbers(rows: DiffRow[]) {
  const line = rows.reduce((most, row) => Math.max(most, row.line ?? 0), 0);
  return gutter({
    initialSpacer: () => new RowNumber({ kind: "context", text: "", line }),
    lineMarker(view, { from }) {
      const row = rows[view.state.doc.lineAt(from).number - 1];
      return row ? new RowNumber(row) : null;
    },
  });
}

function tints(rows: DiffRow[]) {
  return decorateInView((from, to, view) =>
    [...linesIn(view, from, to)].flatMap((line) => {
      const row = rows[line.number - 1];
      if (!row) return [];
      const attributes = row.kind === "note" ? { "data-note": row.text } : undefined;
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
