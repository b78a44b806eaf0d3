/** CodeMirror, set up for reading. */

import { syntaxHighlighting } from "@codemirror/language";
import { Compartment, EditorState, type Extension, type Range } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  ViewPlugin,
  type ViewUpdate,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { classHighlighter, tagHighlighter, tags } from "@lezer/highlight";
import { effect } from "@preact/signals";
import { readerTextSize, readerWrap } from "../../../platform/storage/preferences";
import { languageOfFile, loadLanguage } from "./languages";
import "./code.css";

/** Give syntax the `tok-` classes that code.css colours. */
export const HIGHLIGHTERS = [
  classHighlighter,
  tagHighlighter([
    {
      tag: [tags.function(tags.variableName), tags.function(tags.propertyName)],
      class: "tok-call",
    },
  ]),
];

const MAX_HANG = 16;
const language = new Compartment();
const wrapping = new Compartment();

/** What differs between editors. `label` is the accessible name. */
export interface EditorOptions {
  parent: HTMLElement;
  doc: string;
  label: string;
  extensions: Extension;
}

/** A read-only editor that follows the chosen wrapping and text size, until `abort`. */
export function createEditor(options: EditorOptions, abort: AbortSignal): EditorView {
  const wrapped = (): Extension =>
    readerWrap.value ? [EditorView.lineWrapping, hangingIndent] : [];
  const view = new EditorView({
    parent: options.parent,
    doc: options.doc,
    extensions: [
      EditorState.readOnly.of(true),
      // An editable field would raise the keyboard.
      EditorView.editable.of(false),
      EditorView.contentAttributes.of({ tabindex: "0", "aria-label": options.label }),
      keymap.of([{ key: "Mod-a", run: selectAll }]),
      highlightSpecialChars(),
      HIGHLIGHTERS.map((highlighter) => syntaxHighlighting(highlighter)),
      language.of([]),
      wrapping.of(wrapped()),
      options.extensions,
    ],
  });
  let shown = [readerWrap.peek(), readerTextSize.peek()].join();
  const stop = effect(() => {
    const chosen = [readerWrap.value, readerTextSize.value].join();
    if (chosen === shown) return;
    shown = chosen;
    const top = EditorView.scrollIntoView(topLine(view).from, { y: "start", yMargin: 0 });
    view.dispatch({ effects: [wrapping.reconfigure(wrapped()), top] });
  });
  abort.addEventListener("abort", () => {
    stop();
    view.destroy();
  });
  return view;
}

/** Makes and discards a hidden editor. The first one takes twice as long as later ones. */
export function warmUp(): void {
  const host = Object.assign(document.createElement("div"), { className: "code-viewer warm-up" });
  const parent = host.appendChild(document.createElement("div"));
  document.body.append(host);
  const life = new AbortController();
  const view = createEditor({ parent, doc: "", label: "", extensions: lineNumbers() }, life.signal);
  afterPaint(() => {
    view.dispatch({ changes: { from: 0, insert: "  text\n".repeat(200) } });
    afterPaint(() => {
      life.abort();
      host.remove();
    });
  });
}

/** Fetches the grammar that suits a file's name, and colours the editor with it. */
export async function highlight(view: EditorView, path: string, abort: AbortSignal): Promise<void> {
  const grammar = (await loadLanguage(languageOfFile(path)))?.language;
  // Setting a grammar up and the first parse with it would together hold the page too long.
  afterPaint(() => {
    if (grammar && !abort.aborted) view.dispatch({ effects: language.reconfigure(grammar) });
  });
}

/** Runs `action` once the next frame has been painted. */
export function afterPaint(action: () => unknown): void {
  requestAnimationFrame(() => setTimeout(action));
}

/** The first line in view, and how far it is scrolled out at the top. */
export function topLine(view: EditorView): { from: number; hidden: number } {
  const height = view.scrollDOM.scrollTop - view.documentPadding.top;
  const { from, top } = view.lineBlockAtHeight(height + 1);
  return { from, hidden: height - top };
}

/** Decorations that are worked out only for the text that is drawn. */
export function decorateInView(
  find: (from: number, to: number, view: EditorView) => Range<Decoration>[],
): Extension {
  const build = (view: EditorView): DecorationSet =>
    Decoration.set(
      view.visibleRanges.flatMap(({ from, to }) => find(from, to, view)),
      true,
    );
  return ViewPlugin.define(
    (view) => ({
      decorations: build(view),
      update({ viewportChanged, docChanged, transactions }: ViewUpdate) {
        if (viewportChanged || docChanged || transactions.length > 0)
          this.decorations = build(view);
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  );
}

/** The lines that start within `from..to`. */
export function* linesIn(
  { state: { doc } }: EditorView,
  from: number,
  to: number,
): Generator<ReturnType<typeof doc.line>> {
  for (let number = doc.lineAt(from).number; number <= doc.lines; number++) {
    const line = doc.line(number);
    if (line.from > to) return;
    if (line.from >= from) yield line;
  }
}

/** A wrapped line goes on under its own indent, which keeps the shape of code on a phone. */
const hangingIndent = decorateInView((from, to, view) =>
  [...linesIn(view, from, to)].flatMap(({ from, text }) => {
    const indent = /^(?: *|\t+)(?![ \t])/.exec(text.slice(0, 80))?.[0];
    if (!indent) return [];
    // Tab stops are counted from the edge, which may therefore move only by whole stops.
    const hang = Math.min(
      MAX_HANG,
      indent.startsWith("\t") ? 4 * indent.length : indent.length + 2,
    );
    return Decoration.line({ attributes: { style: `--hang:${hang}ch` } }).range(from);
  }),
);

/** Selects all the text. The browser's Select All would take only the lines that are drawn. */
function selectAll(view: EditorView): boolean {
  view.dispatch({ selection: { anchor: 0, head: view.state.doc.length } });
  return true;
}
