/** Shows a `TextWindow` in an editor, and moves the window as the user scrolls. */

import type { StateEffect, Text } from "@codemirror/state";
import { Decoration, EditorView, lineNumbers } from "@codemirror/view";
import { effect, untracked } from "@preact/signals";
import { toast } from "../../design/toast";
import type { Position } from "../../paths/position";
import { formatCount } from "../files/names";
import { readerWrap } from "../../storage/preferences";
import type { Edit } from "../text/buffer";
import type { TextWindow } from "../text/window";
import { createEditor, decorateInView, highlight, topLine } from "./editor";

export interface Matches {
  starts: number[];
  length: number;
  current: number;
}

/** Up to this size, text is highlighted while it still streams. */
const SMALL_FILE = 256 << 10;
/** Longer lines are minified, and costly to parse for nothing. */
const LONGEST_AVERAGE_LINE = 5000;
const AT_BOTTOM_PX = 24;
const SETTLE_MS = 1000;

export class TextEditor {
  readonly view: EditorView;
  /** A line to show as soon as it has been read. */
  #goal?: Position & { quiet?: boolean };
  #marked?: Position;
  #matches?: Matches;
  /** The view keeps to the end as text arrives. */
  #pinned = false;
  #editedAt = 0;
  #highlighted = false;

  constructor(
    parent: HTMLElement,
    private readonly text: TextWindow,
    private readonly path: string,
    private readonly abort: AbortSignal,
  ) {
    const { buffer } = text;
    const extensions = [
      lineNumbers({ formatNumber: (line) => String(line - 1 + (buffer.firstLine ?? 1)) }),
      EditorView.editorAttributes.of(() => (buffer.firstLine ? null : { class: "unnumbered" })),
      decorateInView((from, to) => this.#decorate(from, to)),
    ];
    const options = { parent, doc: buffer.toString(), label: "File contents", extensions };
    this.view = createEditor(options, abort);
    this.#pinned = text.arrival === "end";
    if (this.#pinned) this.view.dispatch({ effects: toEnd(this.view.state.doc) });

    this.#watchScrolling();
    const stops = [
      buffer.listen((edit) => this.#apply(edit)),
      effect(() => {
        const busy = text.busy.value;
        if (text.extent.value.end > 0 || !busy) untracked(() => this.#progressed(busy));
      }),
    ];
    abort.addEventListener("abort", () => stops.forEach((stop) => stop()));
  }

  get currentMatch(): number | undefined {
    return this.#matches?.starts[this.#matches.current];
  }

  goTo(position: Position): void {
    this.#goal = position;
    this.#pinned = false;
    this.#seek(this.text.busy.peek());
  }

  /** Gives up on a line that is still being sought. */
  cancel(): void {
    this.#goal = undefined;
    this.text.stop();
  }

  showMatches(matches: Matches | undefined, scroll: boolean): void {
    this.#matches = matches;
    const at = scroll ? matches?.starts[matches.current] : undefined;
    if (at !== undefined) this.#pinned = false;
    const reveal = (at: number) => EditorView.scrollIntoView(at, { y: "center", xMargin: 120 });
    this.view.dispatch({ effects: at === undefined ? [] : reveal(at) });
  }

  #watchScrolling(): void {
    const { scrollDOM } = this.view;
    const options = { signal: this.abort, passive: true };
    let [lastTop, handledAt] = [0, 0];
    for (const type of ["wheel", "touchmove", "keydown", "pointerdown"]) {
      scrollDOM.addEventListener(type, () => (handledAt = Date.now()), options);
    }
    const scrolled = (): void => {
      // Dropping old text moves the view up too, and that must not let go of the end.
      const byUser = Date.now() - handledAt < SETTLE_MS || Date.now() - this.#editedAt > SETTLE_MS;
      if (this.#below() < AT_BOTTOM_PX) this.#pinned ||= this.text.following.peek();
      else if (byUser && scrollDOM.scrollTop < lastTop) this.#pinned = false;
      lastTop = scrollDOM.scrollTop;
      this.#page();
    };
    scrollDOM.addEventListener("scroll", scrolled, options);
  }

  #apply(edit: Edit): void {
    const { view, text } = this;
    const { doc } = view.state;
    let scroll: StateEffect<unknown> | undefined;
    if (text.buffer.length === 0) {
      this.#pinned = text.arrival === "end";
      if (text.arrival === "as before" && doc.length > 0) {
        this.#goal ??= { line: doc.lineAt(topLine(view).from).number, quiet: true };
      }
      if (doc.length > 0) scroll = EditorView.scrollIntoView(0);
    } else if (edit.to === 0 && doc.length > 0) {
      // CodeMirror holds the view still by itself, except at the very top.
      const { from, hidden } = topLine(view);
      const options = { y: "start", yMargin: -hidden } as const;
      scroll = EditorView.scrollIntoView(from + edit.insert.length, options);
    }
    if (edit.from < doc.length) this.#matches = undefined;
    this.#editedAt = Date.now();
    view.dispatch({ changes: edit });
    // In the same transaction, the target would be clipped to the text as it was before.
    if (this.#pinned) scroll = toEnd(view.state.doc);
    if (scroll) view.dispatch({ effects: scroll });
  }

  #progressed(busy: boolean): void {
    const { buffer, extent, following } = this.text;
    if (!this.text.arrival) return;
    this.#seek(busy);
    const ready = !busy || extent.peek().size <= SMALL_FILE;
    const minified = buffer.length / (buffer.lineEnds + 1) > LONGEST_AVERAGE_LINE;
    if (ready && !minified && !this.#highlighted) {
      this.#highlighted = true;
      // The text is painted first.
      requestAnimationFrame(() =>
        setTimeout(() => void highlight(this.view, this.path, this.abort)),
      );
    }
    if (busy || following.peek()) return;
    this.#pinned = false;
    // By then the editor has measured itself and scrolled.
    requestAnimationFrame(() => this.abort.aborted || this.#page());
  }

  #seek(busy: boolean): void {
    const goal = this.#goal;
    const { text, view } = this;
    if (!goal || !text.arrival) return;
    if (!text.holds(goal.line)) {
      if (text.failure.peek()) this.#goal = undefined;
      else if (!busy) void text.reach(goal.line);
      return;
    }
    this.#goal = undefined;
    const { doc } = view.state;
    const first = text.buffer.firstLine ?? 1;
    const last = doc.lines - Number(doc.lines > 1 && doc.line(doc.lines).length === 0);
    const line = doc.line(Math.min(goal.line - first + 1, last));
    if (goal.quiet) {
      return view.dispatch({
        effects: EditorView.scrollIntoView(line.from, { y: "start", yMargin: 0 }),
      });
    }
    if (goal.line >= first + last)
      toast(`The file has only ${formatCount(first + last - 1, "line")}.`);
    this.#marked = { ...goal, line: first + line.number - 1 };
    const at = Math.min(line.from + (goal.column ?? 1) - 1, line.to);
    view.dispatch({ effects: EditorView.scrollIntoView(at, { y: "center", xMargin: 80 }) });
  }

  #page(): void {
    const { text } = this;
    if (text.busy.peek() || text.following.peek() || text.failure.peek() || this.#goal) return;
    if (!text.arrival) return;
    const { start, atEnd } = text.extent.peek();
    const { scrollTop, clientHeight } = this.view.scrollDOM;
    if (start > 0 && scrollTop < 2 * clientHeight) void text.pageBack();
    else if (!atEnd && this.#below() < 2 * clientHeight) void text.pageForward();
  }

  #below(): number {
    const { scrollHeight, scrollTop, clientHeight } = this.view.scrollDOM;
    return scrollHeight - scrollTop - clientHeight;
  }

  #decorate(from: number, to: number) {
    const found = this.text.buffer
      .colourings(from, to)
      .map(({ from, to, style }) => Decoration.mark({ attributes: { style } }).range(from, to));
    const { starts = [], length = 0, current } = this.#matches ?? {};
    starts.forEach((start, index) => {
      if (start + length <= from || start >= to) return;
      const mark = Decoration.mark({ class: index === current ? "match current" : "match" });
      found.push(mark.range(start, start + length));
    });

    const number = (this.#marked?.line ?? 0) - (this.text.buffer.firstLine ?? Infinity) + 1;
    if (number < 1 || number > this.view.state.doc.lines) return found;
    const line = this.view.state.doc.line(number);
    if (from <= line.from && line.from <= to) {
      found.push(Decoration.line({ class: "named-line" }).range(line.from));
    }
    const at = line.from + (this.#marked?.column ?? Infinity) - 1;
    if (from <= at && at < Math.min(to, line.to)) {
      const width = /^\w+|^./u.exec(this.view.state.sliceDoc(at, at + 80))?.[0].length ?? 1;
      found.push(Decoration.mark({ class: "named-column" }).range(at, at + width));
    }
    return found;
  }
}

/** Without wrapping, the end of a long last line would also scroll the view sideways. */
function toEnd(doc: Text): StateEffect<unknown> {
  return EditorView.scrollIntoView(readerWrap.peek() ? doc.length : doc.line(doc.lines).from, {
    y: "end",
  });
}
