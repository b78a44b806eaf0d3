/** Shows a `TextSource` in an editor, and pages through it as the user scrolls. */

import { Decoration, EditorView, lineNumbers } from "@codemirror/view";
import { effect, untracked } from "@preact/signals";
import { toast } from "../../toast";
import type { Position } from "../../../model/paths/position";
import { formatCount } from "../../../model/paths/names";
import type { Edit } from "../text/buffer";
import { EditBatcher } from "../text/edit-batcher";
import type { TextSource } from "../text/source";
import { afterPaint, createEditor, decorateInView, highlight, topLine } from "./editor";
import { ScrollAnchor } from "./scroll-anchor";

/**
 * The results of a search: where each starts, their common length, and the index of the chosen one.
 */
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

/** An editor that mirrors a source until `abort`. */
export class SourceEditor {
  readonly view: EditorView;
  readonly #scroll: ScrollAnchor;
  readonly #batcher: EditBatcher;
  /** A line to show as soon as it has been read. If only `restoring` the view, it is not marked. */
  #target?: Position & { restoring?: boolean };
  #marked?: Position;
  #matches?: Matches;
  #highlighted = false;

  constructor(
    parent: HTMLElement,
    private readonly source: TextSource,
    private readonly fileName: string,
    private readonly abort: AbortSignal,
  ) {
    const { buffer } = source;
    const extensions = [
      lineNumbers({ formatNumber: (line) => String(line - 1 + (buffer.firstLine ?? 1)) }),
      EditorView.editorAttributes.of(() => (buffer.firstLine ? null : { class: "unnumbered" })),
      decorateInView((from, to) => this.#decorate(from, to)),
    ];
    const options = { parent, doc: buffer.toString(), label: "File contents", extensions };
    this.view = createEditor(options, abort);
    this.#scroll = new ScrollAnchor(
      this.view,
      () => source.pager?.following.peek() ?? false,
      abort,
    );
    this.#scroll.pinned = source.openAt === "end";
    if (this.#scroll.pinned) this.#scroll.toEnd();

    this.view.scrollDOM.addEventListener("scroll", () => this.#pageIfNearEdge(), { signal: abort });
    this.#batcher = new EditBatcher(buffer, (edit) => this.#apply(edit), abort);
    const stop = effect(() => {
      const loading = source.loading.value;
      if (source.extent.value.end > 0 || !loading) untracked(() => this.#onProgress(loading));
    });
    abort.addEventListener("abort", stop);
  }

  /** The offset of the chosen match. */
  get currentMatch(): number | undefined {
    return this.#matches?.starts[this.#matches.current];
  }

  /** Marks a position and scrolls to it, after reading up to it if need be. */
  goTo(position: Position): void {
    this.#target = position;
    this.#scroll.pinned = false;
    this.#seek(this.source.loading.peek());
  }

  /** Gives up on a line that has not been reached yet. */
  cancel(): void {
    this.#target = undefined;
    this.source.pager?.stop();
  }

  /** Marks the matches, and with `scroll` brings the chosen one into view. */
  showMatches(matches: Matches | undefined, scroll: boolean): void {
    this.#batcher.flush();
    this.#matches = matches;
    const at = scroll ? matches?.starts[matches.current] : undefined;
    if (at === undefined) return this.view.dispatch({});
    this.#scroll.centre(at);
  }

  #apply(edit: Edit): void {
    const { view, source } = this;
    const { doc } = view.state;
    if (edit.from < doc.length) this.#matches = undefined;
    if (edit.insert || edit.to - edit.from < doc.length) return this.#scroll.applyEdit(edit);

    if (source.openAt === "as before" && doc.length > 0) {
      this.#target ??= { line: doc.lineAt(topLine(view).from).number, restoring: true };
    }
    view.dispatch({ changes: edit });
    this.#scroll.pinned = source.openAt === "end";
    if (doc.length > 0) this.#scroll.toTop(0);
  }

  #onProgress(loading: boolean): void {
    const { buffer, extent, pager } = this.source;
    if (!this.source.openAt) return;
    this.#seek(loading);
    const ready = !loading || extent.peek().size <= SMALL_FILE;
    const minified = buffer.length / (buffer.lineEnds + 1) > LONGEST_AVERAGE_LINE;
    if (ready && !minified && !this.#highlighted) {
      this.#highlighted = true;
      afterPaint(() => highlight(this.view, this.fileName, this.abort));
    }
    if (loading || pager?.following.peek()) return;
    this.#batcher.flush();
    this.#scroll.pinned = false;
    // By then the editor has measured itself and scrolled.
    afterPaint(() => this.abort.aborted || this.#pageIfNearEdge());
  }

  /** Scrolls to the target if its line is in the buffer, and otherwise reads on. */
  #seek(loading: boolean): void {
    const target = this.#target;
    const { source, view } = this;
    if (!target || !source.openAt) return;
    const { pager } = source;
    if (
      pager &&
      !(pager.hasLine(target.line) && (!loading || pager.hasLine(target.line + LINES_BELOW)))
    ) {
      if (pager.failure.peek()) this.#target = undefined;
      else if (!loading) void pager.readToLine(target.line);
      return;
    }
    this.#target = undefined;
    this.#batcher.flush();
    const { doc } = view.state;
    const first = source.buffer.firstLine ?? 1;
    const last = doc.lines - Number(doc.lines > 1 && doc.line(doc.lines).length === 0);
    const line = doc.line(Math.min(target.line - first + 1, last));
    if (target.restoring) return this.#scroll.toTop(line.from);
    if (target.line >= first + last)
      toast(`The file has only ${formatCount(first + last - 1, "line")}.`);
    this.#marked = { ...target, line: first + line.number - 1 };
    const at = Math.min(line.from + (target.column ?? 1) - 1, line.to);
    this.#scroll.centre(at);
  }

  #pageIfNearEdge(): void {
    const { source } = this;
    const { pager } = source;
    if (!pager || !source.openAt || this.#target) return;
    if (source.loading.peek() || pager.following.peek() || pager.failure.peek()) return;
    const { start, atEnd } = source.extent.peek();
    const { scrollTop, clientHeight } = this.view.scrollDOM;
    if (start > 0 && scrollTop < 2 * clientHeight) void pager.pageBack();
    else if (!atEnd && this.#scroll.pixelsBelow < 2 * clientHeight) void pager.pageForward();
  }

  #decorate(from: number, to: number) {
    const found = this.source.buffer
      .colours(from, to)
      .map(({ from, to, style }) => Decoration.mark({ attributes: { style } }).range(from, to));
    const { starts = [], length = 0, current } = this.#matches ?? {};
    starts.forEach((start, index) => {
      if (start + length <= from || start >= to) return;
      const mark = Decoration.mark({ class: index === current ? "match current" : "match" });
      found.push(mark.range(start, start + length));
    });

    const number = (this.#marked?.line ?? 0) - (this.source.buffer.firstLine ?? Infinity) + 1;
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
