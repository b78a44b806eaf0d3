/** Gathers the events of a search of a project into the rows of a list. */

import { formatCount } from "../../../model/paths/names";
import type { FoundLine, SearchEvent, SearchTally } from "../../../protocol/messages";

/** A file's heading, one of its matching lines, or the number of those that weren't sent. */
export type ResultRow =
  | { kind: "file"; path: string; total: number; line?: number }
  | { kind: "line"; path: string; line: number; found: FoundLine }
  | { kind: "more"; path: string; line: number; count: number };

/** What a search has sent so far. */
export class ProjectResults {
  readonly #files: { path: string; total: number; lines: FoundLine[] }[] = [];
  tally?: SearchTally;
  /** Whether every file has been searched. */
  isComplete = false;

  /** Paths are relative to `root`. */
  constructor(readonly root: string) {}

  add(event: SearchEvent): void {
    if (event.type === "file") this.#files.push({ ...event, lines: [] });
    else if (event.type === "line") this.#files.at(-1)?.lines.push(event);
    else if (event.type !== "reset") this.tally = event;
    this.isComplete ||= event.type === "searched";
  }

  get rows(): ResultRow[] {
    return this.#files.flatMap(({ path, total, lines }) => {
      const rows: ResultRow[] = [{ kind: "file", path, total, line: lines[0]?.line }];
      for (const found of lines) rows.push({ kind: "line", path, line: found.line, found });
      const [last, count] = [lines.at(-1), total - lines.length];
      if (last && count > 0) rows.push({ kind: "more", path, line: last.line, count });
      return rows;
    });
  }

  /** As in "12 lines in 3 files". */
  get found(): string {
    const lines = this.#files.reduce((sum, { total }) => sum + total, 0);
    return `${formatCount(lines, "line")} in ${formatCount(this.#files.length, "file")}`;
  }

  /** A sentence on the files that weren't searched, or nothing. */
  describeLeftOut(withIgnored: boolean): string {
    const { binary, unreadable } = this.tally ?? {};
    const parts = [
      !withIgnored && "ignored files",
      binary && formatCount(binary, "binary file"),
      unreadable && `${unreadable.toLocaleString("en")} that couldn't be read`,
    ].filter(Boolean);
    return parts.length > 0 ? `Left out: ${parts.join(", ")}.` : "";
  }
}

/** Characters that are shown before a line's first match, so that a phone has room for the match. */
const LEAD = 16;

/** A line's text in pieces, of which every second one is a match. It starts near the first. */
export function piecesOf({ text, matches, column, offset, isCut }: FoundLine): string[] {
  const first = matches[0]?.[0] ?? 0;
  const lead = [...text.slice(0, first).trimStart()];
  const isShortened = lead.length > LEAD + 1 || column || offset;
  const pieces = [isShortened ? `…${lead.slice(-LEAD).join("")}` : lead.join("")];
  matches.forEach(([start, end], index) => {
    pieces.push(text.slice(start, end), text.slice(end, matches[index + 1]?.[0]));
  });
  if (isCut) pieces.push(`${pieces.pop()}…`);
  return pieces;
}
