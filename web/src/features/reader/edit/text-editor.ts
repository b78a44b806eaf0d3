/** CodeMirror, set up to write the text of a `FileEdit`. */

import {
  defaultKeymap,
  history,
  historyKeymap,
  indentWithTab,
  isolateHistory,
} from "@codemirror/commands";
import { indentUnit } from "@codemirror/language";
import { Compartment, EditorState, type Extension, Prec } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, keymap, lineNumbers } from "@codemirror/view";
import { effect, untracked } from "@preact/signals";
import { touchFirst } from "../../../platform/storage/preferences";
import { straighten } from "../../../ui/punctuation";
import { createEditor, highlight } from "../../../ui/viewers/code/editor";
import type { FileEdit } from "./file-edit";
import { breakLine, indentUnitOf } from "./indentation";
import { documentOf, replacement, textOf } from "./line-ends";

interface Options {
  parent: HTMLElement;
  edit: FileEdit;
  path: string;
  /** The line to put the cursor on. */
  line?: number;
  /** Called after each change of the text or the selection. */
  onUpdate: (state: EditorState) => void;
}

/** In pixels, between the cursor and the edge when the view scrolls to it. */
const MARGIN = 48;
const access = new Compartment();

/** An editor that follows `edit`, and tells it what is typed, until `abort`. */
export function createTextEditor(options: Options, abort: AbortSignal): EditorView {
  const { parent, edit, path, line = 1, onUpdate } = options;
  let shown = edit.text.peek();
  const { doc, extensions: lineEnds } = documentOf(shown);
  const extensions = [
    lineEnds,
    access.of([]),
    history(),
    lineNumbers(),
    highlightActiveLineGutter(),
    indentUnit.of(indentUnitOf(shown, path)),
    keymap.of([
      { key: "Enter", run: breakLine, shift: breakLine },
      indentWithTab,
      ...defaultKeymap,
      ...historyKeymap,
    ]),
    EditorView.clipboardInputFilter.of((text) => text.replace(/\r\n?/g, "\n")),
    touchFirst ? straightPunctuation : [],
    EditorView.updateListener.of(({ state, transactions, docChanged }) => {
      // Undo can change line endings alone.
      const mayDiffer = docChanged || transactions.some((each) => each.effects.length > 0);
      const text = mayDiffer ? textOf(state) : shown;
      if (text !== shown) edit.type((shown = text));
      if (transactions.length > 0) onUpdate(state);
    }),
  ];
  const view = createEditor({ parent, doc, label: "Text of the file", extensions }, abort);
  const { from } = view.state.doc.line(Math.min(Math.max(line, 1), view.state.doc.lines));
  const scroll = EditorView.scrollIntoView(from, { y: "start", yMargin: MARGIN });
  view.dispatch({ selection: { anchor: from }, effects: scroll });
  void highlight(view, path, abort);

  let hasBeenEdited = false;
  let isLocked: boolean | undefined;
  const stop = effect(() => {
    const text = edit.text.value;
    // Text that the user has written can be worked on and copied even if it can't be saved now.
    hasBeenEdited ||= edit.isUnsaved.value;
    const locks = !edit.base.value?.isExact || (!!edit.whyReadOnly.value && !hasBeenEdited);
    untracked(() => {
      if (text !== shown) {
        shown = text;
        view.dispatch({ ...replacement(view.state, text), annotations: isolateHistory.of("full") });
      }
      if (locks !== isLocked) view.dispatch({ effects: access.reconfigure(locks ? [] : writable) });
      isLocked = locks;
    });
  });
  // The keyboard has come up, or a banner, and may be where the cursor was.
  const resizes = new ResizeObserver(() => {
    const { head } = view.state.selection.main;
    if (view.hasFocus) view.dispatch({ effects: EditorView.scrollIntoView(head, { yMargin: 24 }) });
  });
  resizes.observe(view.scrollDOM);
  abort.addEventListener("abort", () => {
    stop();
    resizes.disconnect();
  });
  return view;
}

/** Outranks the settings with which every editor is made. */
const writable: Extension = Prec.highest([
  EditorState.readOnly.of(false),
  EditorView.editable.of(true),
]);

/** CodeMirror asks a phone's keyboard not to correct, but some still curl quotes. */
const straightPunctuation = EditorView.inputHandler.of((view, from, to, text) => {
  const insert = straighten(text);
  if (text.length !== 1 || insert === text || view.composing) return false;
  const selection = { anchor: from + insert.length };
  view.dispatch({ changes: { from, to, insert }, selection, userEvent: "input.type" });
  return true;
});
