/** One file's diff as hunks whose rows know their place on both sides. */

import { type DiffRow, parseDiff } from "../../../ui/viewers/diff/parse";

/** A row of a hunk, or an unchanged line between hunks. */
export interface Row extends DiffRow {
  /** Its number in the old file. For an added row, that of the next old line. */
  old: number;
  /** Its number in the new file. For a removed row, that of the next new line. */
  new: number;
  /** Grows from each line to the next, and stays the same when more context is shown. */
  order: number;
}

/** A line's number on each side. */
export type LinePair = Pick<Row, "old" | "new">;

/** Changed lines, with the context that git gave them. */
export interface Hunk {
  start: LinePair;
  /** The first line after it. */
  end: LinePair;
  /** The function or section that it is in, as git guesses. */
  heading: string;
  rows: Row[];
}

/** The diff of one file. */
export interface Patch {
  hunks: Hunk[];
  /** The old content, if the file is on both sides and so may have more lines than the hunks. */
  oldBlob?: string;
  /** Git's modes of the file, such as 100644, if they differ. */
  modes?: [old: string, new: string];
}

const HUNK = /^@@ -(\d+)(,0)?(?:,\d+)? \+(\d+)(,0)?(?:,\d+)? @@ ?([^\n]*)/;
const headerField = (header: string, name: string): string | undefined =>
  new RegExp(`\\n${name} ([\\da-f]+)`).exec(header)?.[1];

/** Reads git's unified diff of one file, or its two diffs if the file's type has changed. */
export function parsePatch(text: string): Patch {
  const patch: Patch = { hunks: [] };
  let [oldMode, newMode]: (string | undefined)[] = [];
  let firstOrder = 0;
  for (const piece of text.split(/(?<=\n)(?=@@ |diff --git )/)) {
    const hunk = parseHunk(piece, firstOrder);
    if (hunk) {
      patch.hunks.push(hunk);
      continue;
    }
    firstOrder = patch.hunks.at(-1)?.rows.at(-1)?.order ?? 0;
    oldMode ??= headerField(piece, "(?:old|deleted file) mode");
    newMode ??= headerField(piece, "new (?:file )?mode");
    const isOnBothSides = !headerField(piece, "(?:new|deleted) file mode");
    if (isOnBothSides) patch.oldBlob = headerField(piece, "index");
  }
  if (oldMode && newMode) patch.modes = [oldMode, newMode];
  return patch;
}

/** Where the old file's `line` is in the new one. A line that is gone gives what took its place. */
export function lineAfter({ hunks }: Patch, line: number): number {
  const hunk = hunks.findLast(({ start }) => start.old <= line);
  if (!hunk) return line;
  if (line >= hunk.end.old) return line + hunk.end.new - hunk.end.old;
  const rows = hunk.rows.filter(({ kind }) => kind !== "note");
  const at = rows.findIndex(({ kind, old }) => kind !== "added" && old === line);
  const row = rows[at];
  if (!row || row.kind === "context") return row?.new ?? line;
  // The second of the removed lines most likely became the second of the added ones.
  const removedBefore = rows.slice(0, at).filter((each) => isRemovedAt(each, row.new)).length;
  const next = rows.slice(at).find((each) => !isRemovedAt(each, row.new));
  const added = rows.filter(({ kind, old }) => kind === "added" && old === next?.old);
  return row.new + Math.max(0, Math.min(removedBefore, added.length - 1));
}

/** Says so if the patch changes nothing but how lines end. */
export function describeEndings({ hunks }: Patch): string | undefined {
  const rows = hunks.flatMap((hunk) => hunk.rows);
  const side = (kind: Row["kind"]): Row[] => rows.filter((row) => row.kind === kind);
  const [removed, added] = [side("removed"), side("added")];
  const isSameText = (row: Row, at: number): boolean =>
    row.ending !== undefined && row.text === added[at]?.text && row.old === added[at].new;
  if (added.length === 0 || removed.length !== added.length || !removed.every(isSameText)) return;
  const [ending, other] = new Set(added.map((row) => row.ending));
  return `Only the line endings have changed${other ? "" : `, to ${ending}`}.`;
}

const isRemovedAt = (row: Row, line: number): boolean => row.kind === "removed" && row.new === line;

function parseHunk(text: string, firstOrder: number): Hunk | undefined {
  const header = HUNK.exec(text);
  if (!header) return undefined;
  const [, old, noOld, later, noNew, heading = ""] = header;
  // A side without lines is numbered by the line before it.
  const start = { old: Number(old) + (noOld ? 1 : 0), new: Number(later) + (noNew ? 1 : 0) };
  const end = { ...start };
  const parsed = parseDiff(text);
  const rows = parsed.slice(parsed[0]?.kind === "note" ? 1 : 0).map((row) => {
    const placed = { ...row, ...end, order: firstOrder + end.old + end.new };
    if (row.kind === "context" || row.kind === "removed") end.old++;
    if (row.kind === "context" || row.kind === "added") end.new++;
    return placed;
  });
  return { start, end, heading: heading.trim(), rows };
}
