/**
 * Keeps each line's own ending in an editor, whose document has only line feeds.
 *
 * Lines are those that git and the reader count: they end in LF or CRLF, and a CR on its own is a
 * character of its line. Only in a file without any LF does CR end lines. The endings lie beside the
 * document, follow its changes, and are a part of its undo history.
 */

import { invertedEffects } from "@codemirror/commands";
import {
  EditorState,
  type Extension,
  StateEffect,
  StateField,
  type Transaction,
  type TransactionSpec,
} from "@codemirror/state";
import { spliceBetween } from "./splice";

/** One letter for each ending keeps those of a long file small. */
const ENDINGS: Record<string, string> = { n: "\n", w: "\r\n", r: "\r" };

const setEndings = StateEffect.define<string>();
const endingsField = StateField.define<string>({
  create: () => "",
  update: (endings, transaction) =>
    transaction.effects.findLast((effect) => effect.is(setEndings))?.value ??
    (transaction.docChanged ? follow(endings, transaction) : endings),
});

/** The character that ends each line of `text`, after any CR. */
export const separatorOf = (text: string): string =>
  text.includes("\r") && !text.includes("\n") ? "\r" : "\n";

/** What to make an editor's state from, for a text with its own line endings. */
export function documentOf(text: string): { doc: string; extensions: Extension } {
  const { doc, endings } = split(text);
  const undoable = invertedEffects.of(({ startState, state }) => {
    const before = startState.field(endingsField);
    return before === state.field(endingsField) ? [] : [setEndings.of(before)];
  });
  return {
    doc,
    extensions: [EditorState.lineSeparator.of("\n"), endingsField.init(() => endings), undoable],
  };
}

/** The text with each line's ending. */
export function textOf(state: EditorState): string {
  const endings = state.field(endingsField);
  let line = 0;
  return state.doc.toString().replaceAll("\n", () => ENDINGS[endings.charAt(line++)] ?? "\n");
}

/** The change after which `textOf` gives `text`. */
export function replacement(state: EditorState, text: string): TransactionSpec {
  const { doc, endings } = split(text);
  const { offset, remove, end } = spliceBetween(state.doc.toString(), doc);
  const changes = { from: offset, to: offset + remove, insert: doc.slice(offset, end) };
  return { changes, effects: setEndings.of(endings) };
}

function split(text: string): { doc: string; endings: string } {
  let endings = "";
  const doc = text.replace(separatorOf(text) === "\r" ? /\r/g : /\r?\n/g, (ending) => {
    endings += ending === "\n" ? "n" : ending === "\r" ? "r" : "w";
    return "\n";
  });
  return { doc, endings };
}

/**
 * Line breaks that replace others keep their endings. Further ones take that of the line into which
 * they are typed, or in the last line that of the one before.
 */
function follow(endings: string, { changes, startState: { doc } }: Transaction): string {
  let [result, copied] = ["", 0];
  changes.iterChanges((from, to, _from, _to, inserted) => {
    const [first, last] = [doc.lineAt(from).number - 1, doc.lineAt(to).number - 1];
    const count = inserted.lines - 1;
    const neighbour = endings[last] ?? endings.at(-1) ?? "n";
    const own = endings.slice(first, Math.min(last, first + count)).padEnd(count, neighbour);
    result += endings.slice(copied, first) + own;
    copied = last;
  });
  return result + endings.slice(copied);
}
