/** Cuts a patch, and the context that was asked for, into blocks that are drawn one by one. */

import type { Hunk, Patch, Row } from "./patch";

/** A few rows. Drawing one block takes a small part of a frame. */
export interface Block {
  key: string;
  rows: Row[];
  /** The rows around them, with which they are parsed for their colours. */
  passage: Row[];
}

/** Unchanged lines that are not shown. */
export interface Gap {
  key: string;
  /** That of the hunk after it. */
  index: number;
  /** Unknown at the end of a file, until its old content has been read. */
  hidden?: number;
  heading: string;
  hasHunkAbove: boolean;
  hasHunkBelow: boolean;
}

/** The unchanged lines of a file that are shown besides its hunks. */
export interface Context {
  /** All lines of the old file. */
  lines: string[];
  /** For each gap's index, the number of lines that are shown from its top and from its bottom. */
  shown: Record<number, { top: number; bottom: number }>;
}

/** On a phone most rows wrap, so these fill about half of the view. */
const BLOCK_ROWS = 10;
const PASSAGE_ROWS = 30 * BLOCK_ROWS;
/** Git gives this much context, unless the file ends first. */
const GIT_CONTEXT = 3;

const hunkBlocks = new WeakMap<Hunk, Block[]>();

/** The blocks and gaps of a file, from the top. */
export function blocksOf({ hunks, oldBlob }: Patch, context?: Context): (Block | Gap)[] {
  return [...hunks, undefined].flatMap((hunk, index) => {
    const between = oldBlob ? blocksBetween(hunks[index - 1], hunk, index, context) : [];
    if (!hunk) return between;
    const blocks = hunkBlocks.get(hunk) ?? cut(`hunk ${index}`, hunk.rows);
    hunkBlocks.set(hunk, blocks);
    return [...between, ...blocks];
  });
}

/** The lines of a file, as a diff would show them. */
export function splitLines(text: string): string[] {
  const lines = text.split("\n");
  if (lines.at(-1) === "") lines.pop();
  return lines.map((line) => line.replace(/\r$/, "").replaceAll("\r", "␍"));
}

function blocksBetween(
  above: Hunk | undefined,
  below: Hunk | undefined,
  index: number,
  context: Context | undefined,
): (Block | Gap)[] {
  const gap = {
    key: `gap ${index}`,
    index,
    heading: below?.heading ?? "",
    hasHunkAbove: above !== undefined,
    hasHunkBelow: below !== undefined,
  };
  if (!below && !above) return [];
  if (!below && !context) {
    const last = above?.rows.slice(-GIT_CONTEXT) ?? [];
    return last.every(({ kind }) => kind === "context") ? [gap] : [];
  }
  const start = above?.end ?? { old: 1, new: 1 };
  const size = Math.max(0, (below?.start.old ?? (context?.lines.length ?? 0) + 1) - start.old);
  const top = Math.min(size, context?.shown[index]?.top ?? 0);
  const bottom = Math.min(size - top, context?.shown[index]?.bottom ?? 0);
  const rows = (skipped: number, length: number): Row[] =>
    Array.from({ length }, (_, at) => {
      const [old, line] = [start.old + skipped + at, start.new + skipped + at];
      const text = context?.lines[old - 1] ?? "";
      return { kind: "context", text, line, old, new: line, order: old + line };
    });
  const hidden = size - top - bottom;
  return [
    ...cut(`top ${index}`, rows(0, top)),
    ...(hidden > 0 ? [{ ...gap, hidden }] : []),
    ...cut(`bottom ${index}`, rows(size - bottom, bottom)),
  ];
}

function cut(name: string, all: Row[]): Block[] {
  return slices(all, PASSAGE_ROWS).flatMap((passage) =>
    slices(passage, BLOCK_ROWS).map((rows) => ({
      key: `${name} ${rows[0]?.order}`,
      rows,
      passage,
    })),
  );
}

function slices<T>(all: T[], size: number): T[][] {
  const length = Math.ceil(all.length / size);
  return Array.from({ length }, (_, at) => all.slice(at * size, (at + 1) * size));
}
