/** Reads what a compiler says of a line in a file, by which namesakes can be told apart. */

import type { Position } from "./position";

/** A line of a file, and a part of its text if that is quoted. */
export interface NamedLine {
  line: number;
  quote?: string;
}

/** How many lines below a name its source is sought. Some tools first show the lines before it. */
const QUOTE_REACH = 5;

/** As gcc, clang, rustc and many bundlers print it. A pane's border or an escaped byte ends it. */
const QUOTED = /(?:^|│)[\s>]*(\d+) \|[ /|]*(?:\.\.\.)?((?:(?!│|\.\.\.|<[U\da-f][+\da-f]).){0,60})/;

/** For `name`, which is printed with `position` in `lines[at]`. */
export function readNamedLine(
  name: string,
  position: Position | undefined,
  lines: readonly string[],
  at: number,
): NamedLine | undefined {
  // As in gcc's `a.c: In function 'f':`, which comes ahead of the error.
  const next = position ? undefined : /^:(\d+):/.exec(lines[at + 1]?.split(name)[1] ?? "")?.[1];
  const line = position?.line ?? Number(next);
  if (!line) return undefined;
  let quote = quoteBelow(lines, next ? at + 1 : at, line);
  // A note on the same line doesn't quote it again.
  for (let above = at - 1; quote === undefined && above >= at - QUOTE_REACH; above--) {
    if (lines[above]?.startsWith(`${name}:${line}:`)) quote = quoteBelow(lines, above, line);
  }
  return { line, quote };
}

function quoteBelow(lines: readonly string[], at: number, line: number): string | undefined {
  for (const text of lines.slice(at + 1, at + 1 + QUOTE_REACH)) {
    const [, number, quote] = QUOTED.exec(text) ?? [];
    if (Number(number) === line) return quote;
    if (!number && /\w:\d+:/.test(text)) break;
  }
  return undefined;
}
