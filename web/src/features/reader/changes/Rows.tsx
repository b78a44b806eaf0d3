/** The lines of a diff, and the gaps between its hunks. */

import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { commentsOf } from "../../../model/comments";
import { formatCount } from "../../../model/paths/names";
import { toastError } from "../../../ui/toast";
import { REVEALED, revealInProse } from "../../../ui/viewers/content/invisible";
import { ToolButton } from "../../../ui/viewers/controls";
import { CommentView } from "../comments/CommentView";
import { usePage } from "../page-parts";
import { useChanges } from "./actions";
import type { Block, Gap } from "./blocks";
import { colour, isColoured, tokensOf } from "./colours";
import type { FileChange } from "./file-change";
import type { Row } from "./patch";
import { afterTap, endsAt, isSelected } from "./selection";

/** The rest of a longer line waits for a tap, since laying it out would hold up scrolling. */
export const SHOWN_CHARACTERS = 1000;
const SIGNS = { added: "+", removed: "−", context: " ", note: " " };
const MAX_HANG = 16;
/** The lines that one tap on a gap's arrow shows. */
const EXPANDED_LINES = 20;

/** A block's rows, with the comments on them. A tap on a row selects it. */
export function Rows({ file, block }: { file: FileChange; block: Block }): JSX.Element {
  const { selection } = useChanges();
  const { session } = usePage().reader;
  const [, redraw] = useState({});
  const [whole, setWhole] = useState<Row[]>([]);
  useLayoutEffect(() => {
    if (isColoured(block.passage) || file.entry.peek().symlink) return;
    const drawn = new AbortController();
    void colour(block.passage, file.path, drawn.signal).then((isNew) => isNew && redraw({}));
    return () => drawn.abort();
  }, [block.passage]);

  const comments = commentsOf(session).all.value.filter(({ path }) => path === file.path);
  const selected = selection.value?.patch === file.patch.value ? selection.value : undefined;
  const tap = (row: Row): void => {
    // A drag that selects text to copy ends in a click too.
    if (getSelection()?.isCollapsed === false) return;
    selection.value = afterTap(selection.peek(), file, row);
  };
  const draw = (row: Row): ComponentChildren => {
    // A link's target never ends in a newline, so git's note on that says nothing.
    if (row.kind === "note")
      return !file.entry.peek().symlink && <p class="change-note">{row.text}</p>;
    const isChosen = selected !== undefined && isSelected(selected, row);
    const shown = whole.includes(row) ? Infinity : SHOWN_CHARACTERS;
    return [
      <div
        class={`change-row diff-${row.kind} ${isChosen ? "selected" : ""}`}
        onClick={() => tap(row)}
      >
        <button aria-pressed={isChosen}>{`${row.line} ${SIGNS[row.kind]}`}</button>
        <code data-ending={row.ending} style={hangOf(row.text)}>
          {textOf(row, shown)}
        </code>
      </div>,
      row.text.length > shown && (
        <button class="change-note more" onClick={() => setWhole([...whole, row])}>
          Show {formatCount(row.text.length - shown, "more character")}
        </button>
      ),
      comments
        .filter((comment) => endsAt(comment, row))
        .map((comment) => (
          <div class="change-comment">
            <CommentView comment={comment} />
          </div>
        )),
    ];
  };
  return <>{block.rows.map(draw)}</>;
}

/** Stands for unchanged lines, and shows them: all, or a few next to either hunk. */
export function GapRow({ file, gap }: { file: FileChange; gap: Gap }): JSX.Element {
  const [isBusy, setBusy] = useState(false);
  const { hidden, index, heading } = gap;
  const expand = (edge: "top" | "bottom", count: number): void => {
    if (isBusy) return;
    setBusy(true);
    void file
      .expand(index, edge, count)
      .catch((error: unknown) => file.repository.life.aborted || toastError(error))
      .finally(() => setBusy(false));
  };
  const isLong = (hidden ?? Infinity) > EXPANDED_LINES;
  return (
    <div class="change-gap">
      <button class="grow clip" onClick={() => expand("top", Infinity)}>
        {hidden ? `Show ${formatCount(hidden, "line")}` : "Show the rest"}{" "}
        <code>{revealInProse(heading)}</code>
      </button>
      {isBusy && <span class="spinner delayed" role="progressbar" aria-label="Loading" />}
      {isLong && gap.hasHunkAbove && (
        <ToolButton
          icon="down"
          label="Show the next lines"
          onClick={() => expand("top", EXPANDED_LINES)}
        />
      )}
      {isLong && gap.hasHunkBelow && (
        <ToolButton
          icon="up"
          label="Show the previous lines"
          onClick={() => expand("bottom", EXPANDED_LINES)}
        />
      )}
    </div>
  );
}

/** The first `length` characters of a row, in their colours and with the changed words marked. */
function textOf(row: Row, length: number): ComponentChildren {
  const [start, end] = row.changed ?? [0, 0];
  const slice = (from: number, to: number): ComponentChildren[] => {
    let at = 0;
    return tokensOf(row).flatMap(([text, classes]) => {
      const piece = text.slice(Math.max(0, from - at), Math.max(0, Math.min(to, length) - at));
      at += text.length;
      if (!piece) return [];
      return [classes ? <span class={classes}>{revealed(piece)}</span> : revealed(piece)];
    });
  };
  // A byte order mark is worth showing only where it may be the change.
  const first = row.kind === "context" && row.new === 1 && row.text.startsWith("\ufeff") ? 1 : 0;
  if (start === end) return slice(first, Infinity);
  return [
    slice(0, start),
    <span class="diff-words">{slice(start, end)}</span>,
    slice(end, Infinity),
  ];
}

/** Characters that could hide a part of a change are spelled out. */
function revealed(text: string): ComponentChildren {
  if (/^[\t -~]*$/.test(text)) return text;
  const pieces = revealInProse(text).split(REVEALED);
  return pieces.map((piece, at) => (at % 2 ? <span class="tok-invalid">{piece}</span> : piece));
}

/** A wrapped line goes on under its own indent, as in the code viewer. */
function hangOf(text: string): JSX.CSSProperties | undefined {
  const indent = /^(?: +|\t+)/.exec(text.slice(0, MAX_HANG))?.[0];
  if (!indent) return undefined;
  const hang = indent.startsWith("\t") ? 4 * indent.length : indent.length + 2;
  return { "--hang": `${Math.min(MAX_HANG, hang)}ch` };
}
