/** Shows a `TextWindow` in an editor, and moves the window as the user scrolls. */

import { Decoration, EditorView, lineNumbers } from "@codemirror/view";
import { effect, untracked } from "@preact/signals";
import { toast } from "../../toast";
import type { Position } from "../../../model/paths/position";
import { formatCount } from "../../../model/paths/names";
import type { Edit } from "../text/buffer";
import { Feed } from "../text/edit-batcher";
import type { TextWindow } from "../../../features/reader/file/file-text";
import { afterPaint, createEditor, decorateInView, highlight, topLine } from "./editor";
import { Scroll } from "./scroll-anchor";

export interface Matches {
  starts: number[];
  length: number;
  current: number;
}

/** Up to this size, text is highlighted while it still streams. */
const SMALL_FILE = 256 << 10;
/** Longer lines are minified, and costly to parse for nothing. */
const LONGEST_AVERAGE_LINE = 5000;
/** A line can only be centred once there is text under it. */
const LINES_BELOW = 40;

export class TextEditor {
  readonly view: EditorView;
  readonly #scroll: Scroll;
  readonly #feed: Feed;
  /** A line to show as soon as it has been read. */
  #goal?: Position & { quiet?: boolean };
  #marked?: Position;
  #matches?: Matches;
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
    this.#scroll = new Scroll(this.view, () => text.following.peek(), abort);
    this.#scroll.pinned = text.arrival === "end";
    if (this.#scroll.pinned) this.#scroll.toEnd();

    this.view.scrollDOM.addEventListener("scroll", () => this.#page(), { signal: abort });
    this.#feed = new Feed(buffer, (edit) => this.#apply(edit), abort);
    const stop = effect(() => {
      const busy = text.busy.value;
      if (text.extent.value.end > 0 || !busy) untracked(() => this.#progressed(busy));
    });
    abort.addEventListener("abort", stop);
  }

  get currentMatch(): number | undefined {
    return this.#matches?.starts[this.#matches.current];
  }

  goTo(position: Position): void {
    this.#goal = position;
    this.#scroll.pinned = false;
    this.#seek(this.text.busy.peek());
  }

  /** Gives up on a line that is still being sought. */
  cancel(): void {
    this.#goal = undefined;
    this.text.stop();
  }

  showMatches(matches: Matches | undefined, scroll: boolean): void {
    this.#feed.flush();
    this.#matches = matches;
    const at = scroll ? matches?.starts[matches.current] : undefined;
    if (at === undefined) return this.view.dispatch({});
    this.#scroll.centre(at);
  }

  #apply(edit: Edit): void {
    const { view, text } = this;
    const { doc } = view.state;
    if (edit.from < doc.length) this.#matches = undefined;
    if (edit.insert || edit.to - edit.from < doc.length) return this.#scroll.across(edit);

    if (text.arrival === "as before" && doc.length > 0) {
      this.#goal ??= { line: doc.lineAt(topLine(view).from).number, quiet: true };
    }
    view.dispatch({ changes: edit });
    this.#scroll.pinned = text.arrival === "end";
    if (doc.length > 0) this.#scroll.toTop(0);
  }

  #progressed(busy: boolean): void {
    const { buffer, extent, following } = this.text;
    if (!this.text.arrival) return;
    this.#seek(busy);
    const ready = !busy || extent.peek().size <= SMALL_FILE;
    const minified = buffer.length / (buffer.lineEnds + 1) > LONGEST_AVERAGE_LINE;
    if (ready && !minified && !this.#highlighted) {
      this.#highlighted = true;
      afterPaint(() => highlight(this.view, this.path, this.abort));
    }
    if (busy || following.peek()) return;
    this.#feed.flush();
    this.#scroll.pinned = false;
    // By then the editor has measured itself and scrolled.
    afterPaint(() => this.abort.aborted || this.#page());
  }

  #seek(busy: boolean): void {
    const goal = this.#goal;
    const { text, view } = this;
    if (!goal || !text.arrival) return;
    if (!text.holds(goal.line) || (busy && !text.holds(goal.line + LINES_BELOW))) {
      if (text.failure.peek()) this.#goal = undefined;
      else if (!busy) void text.reach(goal.line);
      return;
    }
    this.#goal = undefined;
    this.#feed.flush();
    const { doc } = view.state;
    const first = text.buffer.firstLine ?? 1;
    const last = doc.lines - Number(doc.lines > 1 && doc.line(doc.lines).length === 0);
    const line = doc.line(Math.min(goal.line - first + 1, last));
    if (goal.quiet) return this.#scroll.toTop(line.from);
    if (goal.line >= first + last)
      toast(`The file has only ${formatCount(first + last - 1, "line")}.`);
    this.#marked = { ...goal, line: first + line.number - 1 };
    const at = Math.min(line.from + (goal.column ?? 1) - 1, line.to);
    this.#scroll.centre(at);
  }

  #page(): void {
    const { text } = this;
    if (text.busy.peek() || text.following.peek() || text.failure.peek() || this.#goal) return;
    if (!text.arrival) return;
    const { start, atEnd } = text.extent.peek();
    const { scrollTop, clientHeight } = this.view.scrollDOM;
    if (start > 0 && scrollTop < 2 * clientHeight) void text.pageBack();
    else if (!atEnd && this.#scroll.below < 2 * clientHeight) void text.pageForward();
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
