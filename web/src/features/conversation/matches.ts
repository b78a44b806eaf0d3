/** Marks a search's matches on the page. */

import { PageText } from "./page-text";

/** A single letter can occur very often. Past this many in an item, only the current one is marked. */
const MAX_MARKED = 200;

/** Marks the matches in `rows`, and gives the place of the `nth` in `currentRow`. */
export function markMatches(
  rows: Iterable<Element>,
  pattern: RegExp,
  currentRow: Element | undefined,
  nth: number,
): Range | undefined {
  const all: Range[] = [];
  let current: Range | undefined;
  for (const row of rows) {
    const page = new PageText(row.querySelectorAll("[data-searched]"), { skip: ".content-cut" });
    const found = [...page.text.matchAll(pattern)];
    all.push(...found.slice(0, MAX_MARKED).flatMap((match) => rangeOf(page, match) ?? []));
    const wanted = row === currentRow && (found[nth] ?? found.at(-1));
    if (wanted) current = rangeOf(page, wanted);
  }
  // An older browser marks nothing, and still scrolls to the match.
  if ("highlights" in CSS) {
    CSS.highlights.set("match", new Highlight(...all));
    CSS.highlights.set("current-match", new Highlight(...(current ? [current] : [])));
  }
  return current;
}

/** Takes the marks away. */
export function unmarkMatches(): void {
  if ("highlights" in CSS)
    for (const name of ["match", "current-match"]) CSS.highlights.delete(name);
}

function rangeOf(page: PageText, { 0: text, index }: RegExpExecArray): Range | undefined {
  const pieces = page.pieces(index, index + text.length);
  const [first, last] = [pieces[0], pieces.at(-1)];
  if (!first || !last) return undefined;
  const range = new Range();
  range.setStart(first.node, first.from);
  range.setEnd(last.node, last.to);
  return range;
}
