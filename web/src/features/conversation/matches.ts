/** The text that a search looks at, and its matches on the page. */

import type { CallResult, Item } from "../../model/conversation/transcript";
import { shownText } from "../../ui/viewers/content/shown-text";
import type { Content } from "../../protocol/messages";
import { PageText } from "./page-text";

/** A single letter can occur very often. Past this many in an item, only the current one is marked. */
const MAX_MARKED = 200;

const texts = new WeakMap<Item | CallResult, string>();

/** The text of an entry's `data-searched` elements, when it is unfolded. */
export function searchedText(entry: Item | CallResult): string {
  let text = texts.get(entry);
  if (text === undefined) {
    const content = contentOf(entry);
    const head = entry.type === "call" ? `${entry.tool}\n${entry.title}\n` : "";
    text = entry.type === "note" ? entry.text : head + (content ? shownText(content) : "");
    texts.set(entry, text);
  }
  return text;
}

/** What an entry has besides its heading. */
export function contentOf(entry: Item | CallResult): Content | undefined {
  if (entry.type === "result") return entry.output;
  // A short command is its own title, and isn't shown twice.
  if (entry.type === "call") return entry.input?.text === entry.title ? undefined : entry.input;
  return entry.type === "note" ? undefined : entry.content;
}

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
