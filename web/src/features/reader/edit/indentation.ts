/** A file's own indentation, for the editor's Enter and Indent. */

import { EditorSelection, type StateCommand } from "@codemirror/state";
import { baseName } from "../../../model/paths/names";

/** One level of indentation: a tab, or the step in spaces that the text takes most often. */
export function indentUnitOf(text: string, path: string): string {
  // A recipe that begins with spaces is an error, whatever the rest of the file does.
  if (/^(?:gnu)?makefile$|\.mk$/i.test(baseName(path))) return "\t";
  const steps = new Map<string, number>();
  let before = "";
  for (const [, indent = ""] of text.matchAll(/^([ \t]*)[^\s*]/gm)) {
    const step = indent.startsWith(before) ? indent.slice(before.length) : "";
    const unit = step.startsWith("\t") ? "\t" : step;
    if (/^(?:\t| {2,8})$/.test(unit)) steps.set(unit, (steps.get(unit) ?? 0) + 1);
    before = indent;
  }
  const [commonest] = [...steps].sort(([, one], [, other]) => other - one);
  return commonest?.[0] ?? (path.endsWith(".go") ? "\t" : "    ");
}

/** Enter. Unlike CodeMirror's own commands, it copies the indentation exactly and trims nothing. */
export const breakLine: StateCommand = ({ state, dispatch }) => {
  if (state.readOnly) return false;
  const change = state.changeByRange(({ from, to }) => {
    const line = state.doc.lineAt(from);
    const insert = `\n${/^[ \t]*/.exec(line.text.slice(0, from - line.from))?.[0] ?? ""}`;
    return { changes: { from, to, insert }, range: EditorSelection.cursor(from + insert.length) };
  });
  dispatch(state.update(change, { scrollIntoView: true, userEvent: "input" }));
  return true;
};
