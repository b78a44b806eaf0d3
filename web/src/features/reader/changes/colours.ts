/** Finds the syntax colours of a diff's rows, a few milliseconds at a time. */

import type { Language } from "@codemirror/language";
import { highlightCode } from "@lezer/highlight";
import { HIGHLIGHTERS } from "../../../ui/viewers/code/editor";
import { languageOfFile, loadLanguage } from "../../../ui/viewers/code/languages";
import type { Row } from "./patch";

/** A piece of a row's text, and its CSS classes. */
export type Token = [text: string, classes: string];

const SLICE_MS = 6;
/** A longer line is data or minified, and gets no colours. */
const LONGEST_LINE = 1000;

const tokens = new WeakMap<Row, Token[]>();
/** The blocks of one passage share its work. */
const work = new WeakMap<Row[], Iterator<void>>();
const finished = new WeakSet<Row[]>();

/** A row's text in pieces, which is one piece until its passage has been coloured. */
export const tokensOf = (row: Row): Token[] => tokens.get(row) ?? [[row.text, ""]];

/** Whether `colour` has been through these rows. */
export const isColoured = (passage: Row[]): boolean => finished.has(passage);

/** Colours consecutive rows of the file at `path`. Gives false if there is nothing new to draw. */
export async function colour(passage: Row[], path: string, abort: AbortSignal): Promise<boolean> {
  const language = (await loadLanguage(languageOfFile(path)))?.language;
  if (!language) return false;
  const steps = work.get(passage) ?? colourBothSides(passage, language);
  work.set(passage, steps);
  for (;;) {
    await nextTurn(abort);
    if (abort.aborted || finished.has(passage)) return !abort.aborted;
    const deadline = performance.now() + SLICE_MS;
    while (!finished.has(passage) && performance.now() < deadline) {
      if (steps.next().done) finished.add(passage);
    }
  }
}

let lastTurn: Promise<unknown> = Promise.resolve();

/** Callers go on one at a time, each in a task of its own, so that frames are drawn in between. */
function nextTurn(abort: AbortSignal): Promise<unknown> {
  return (lastTurn = lastTurn.then(
    () => abort.aborted || new Promise((resolve) => setTimeout(resolve)),
  ));
}

/** Each side is parsed apart, since a line followed by its replacement is seldom valid code. */
function* colourBothSides(passage: Row[], { parser }: Language): Generator<void> {
  for (const side of ["removed", "added"]) {
    if (side === "removed" && !passage.some(({ kind }) => kind === side)) continue;
    const rows = passage.filter(
      ({ kind, text }) => (kind === side || kind === "context") && text.length <= LONGEST_LINE,
    );
    const source = rows.map(({ text }) => text).join("\n");
    const parse = parser.startParse(source);
    let tree;
    while (!(tree = parse.advance())) yield;
    let from = 0;
    for (const row of rows) {
      const found: Token[] = [];
      const to = from + row.text.length;
      const add = (text: string, classes: string): void => void found.push([text, classes]);
      highlightCode(source, tree, HIGHLIGHTERS, add, () => {}, from, to);
      tokens.set(row, found);
      from = to + 1;
      yield;
    }
  }
}
