/** Lines that were selected in a diff, and the comments that belong under a line. */

import type { Comment, CommentedLines } from "../../../model/comments";
import { cutQuote } from "../../../model/draft/review";
import type { FileChange } from "./file-change";
import type { Patch, Row } from "./patch";

/** The rows from `first`, which was tapped first, to `last`, by their `order`. */
export interface Selection {
  file: FileChange;
  /** A selection holds only as long as the file has this patch. */
  patch?: Patch;
  first: number;
  last: number;
}

/** A tap selects a line, a second one a range, and a tap on an end of the selection drops it. */
export function afterTap(
  selection: Selection | undefined,
  file: FileChange,
  { order }: Row,
): Selection | undefined {
  const patch = file.patch.peek();
  if (selection?.file !== file || selection.patch !== patch) {
    return { file, patch, first: order, last: order };
  }
  const isOnEnd = order === selection.first || order === selection.last;
  return isOnEnd ? undefined : { ...selection, last: order };
}

/** Whether a row of the selection's file is selected. */
export function isSelected({ first, last }: Selection, { kind, order }: Row): boolean {
  return kind !== "note" && order >= Math.min(first, last) && order <= Math.max(first, last);
}

/** The selected rows of the new side, or the removed ones if there are no others. */
export function selectedRows(selection: Selection): Row[] {
  const { file, patch } = selection;
  if (file.patch.value !== patch || file.isFolded.value) return [];
  const rows = file.blocks.value
    .flatMap((block) => ("rows" in block ? block.rows : []))
    .filter((row) => isSelected(selection, row));
  const kept = rows.filter(({ kind }) => kind !== "removed");
  return kept.length > 0 ? kept : rows;
}

/** What a comment on `rows` is about. Lines that a gap hides are quoted as an ellipsis. */
export function linesOf(path: string, rows: Row[]): CommentedLines {
  const numbers = rows.map(({ line = 1 }) => line);
  const quote = rows.flatMap(({ text, line = 1 }, at) =>
    line > (numbers[at - 1] ?? line) + 1 ? ["…", text] : [text],
  );
  const removed = rows[0]?.kind === "removed" || undefined;
  return { path, from: numbers[0] ?? 1, to: numbers.at(-1) ?? 1, removed, quote };
}

/** Whether a comment ends at this row. Its number alone may mean another line in another diff. */
export function endsAt({ to, removed = false, quote }: Comment, row: Row): boolean {
  if (to !== row.line || removed !== (row.kind === "removed")) return false;
  return quote.at(-1) === cutQuote([row.text])[0];
}
