/** Shows a `TextSource` in an editor, and pages through it as the user scrolls. */

import { Compartment, type Extension, type Range } from "@codemirror/state";
import { type Decoration, type EditorView, lineNumbers } from "@codemirror/view";
import { effect, untracked } from "@preact/signals";
import { toast } from "../../toast";
import type { Position } from "../../../model/paths/position";
import { formatCount } from "../../../model/paths/names";
import { SEARCH_PIECE } from "../../../protocol/generated/limits";
import type { FoundLine } from "../../../protocol/messages";
import { type Edit, isCounted } from "../text/buffer";
import { EditBatcher } from "../text/edit-batcher";
import type { Place, TextSource } from "../text/source";
import { afterPaint, createEditor, decorateInView, highlight, topLine } from "./editor";
import * as marks from "./marks";
import { ScrollAnchor } from "./scroll-anchor";

/** A place to show as soon as it has been read. */
interface Target {
  place: Place;
  show(): void;
  /** The buffer seems to have the place, but the file has other text there. */
  isStale?: boolean;
  /** The pager is reading it. */
  isAsked?: boolean;
}

/** Up to this size, text is highlighted while it still streams. */
const SMALL_FILE = 256 << 10;
/** Longer lines are minified, and costly to parse for nothing. */
const LONGEST_AVERAGE_LINE = 5000;
/** A line can only be centred once there is text under it. */
const LINES_BELOW = 40;

const gutter = new Compartment();

/** An editor that mirrors a source until `abort`. */
export class SourceEditor {
  readonly view: EditorView;
  /** Called when the view has scrolled, with `readerLine`. */
  onScroll?: (line: number | undefined) => void;
  readonly #scroll: ScrollAnchor;
  readonly #batcher: EditBatcher;
  #target?: Target;
  #marked?: Position;
  #matches?: marks.Matches;
  #chosen?: marks.Span;
  /** `readerLine` at the last scroll, to return to when the file is loaded again. */
  #lastLine?: number;
  #isNumbered = false;
  #highlighted = false;

  constructor(
    parent: HTMLElement,
    private readonly source: TextSource,
    private readonly fileName: string,
    private readonly abort: AbortSignal,
    more: Extension = [],
  ) {
    const { buffer, pager } = source;
    const extensions = [
      gutter.of(this.#gutter()),
      decorateInView((from, to, view) => this.#decorate(view, { from, to })),
      more,
    ];
    const options = { parent, doc: buffer.toString(), label: "File contents", extensions };
    this.view = createEditor(options, abort);
    this.#scroll = new ScrollAnchor(this.view, () => pager?.following.peek() ?? false, abort);
    if (source.openAt === "end") this.#scroll.pin();

    this.view.scrollDOM.addEventListener("scroll", () => this.#onScroll(), { signal: abort });
    this.#batcher = new EditBatcher(buffer, (edit) => this.#apply(edit), abort);
    const stops = [
      effect(() => {
        const loading = source.loading.value;
        if (source.extent.value.end > 0 || !loading) untracked(() => this.#onProgress(loading));
      }),
      effect(() => void (pager?.following.value && untracked(() => this.#scroll.pin()))),
    ];
    for (const stop of stops) abort.addEventListener("abort", stop);
  }

  /** The line at the top of the view. Undefined at the end of a log, or if it has no number. */
  get readerLine(): number | undefined {
    const { buffer, openAt, extent } = this.source;
    if (openAt === "end" && extent.peek().atEnd && this.#scroll.isAtBottom) return undefined;
    const line = this.linesInView().top;
    return isCounted(line) && buffer.length > 0 ? line : undefined;
  }

  /** The numbers of the first and the last line in view. */
  linesInView(): { top: number; bottom: number } {
    const { view, source } = this;
    const { buffer } = source;
    const { scrollTop, clientHeight } = view.scrollDOM;
    const lineAt = (at: number): number => buffer.lineAt(Math.max(at, buffer.from)) ?? 1;
    const bottom = view.lineBlockAtHeight(scrollTop + clientHeight);
    return { top: lineAt(topLine(view).from), bottom: lineAt(bottom.from) };
  }

  /** Marks a position and scrolls to it, after reading it if need be. */
  goTo(position: Position): void {
    const place = { line: position.line, length: position.column ?? 1 };
    const { pager, buffer } = this.source;
    // A file that has grown may have the line by now.
    const isStale = pager?.outdated.peek() === "changed" && !buffer.rangeOf(place.line)?.hasEnd;
    this.#seek({ place, isStale, show: () => this.#showPosition(position) });
  }

  /** Puts a line at the top of the view, and marks a position without going there. */
  returnTo(line: number, marked?: Position): void {
    this.#marked = marked;
    this.#seek(this.#topTarget(line));
  }

  /** Whether a search result is in the text that is held. */
  holds(found: FoundLine): boolean {
    return marks.spansOf(this.source, found) !== undefined;
  }

  /** Marks a result's first match, or its last one, and scrolls to it. */
  goToMatch(found: FoundLine, last = false): void {
    const length = found.isCut ? SEARCH_PIECE : (found.column ?? 0) + found.text.length;
    const place = { line: found.line, offset: found.offset, length };
    const isStale = this.source.pager?.holds(place) && !this.holds(found);
    this.#seek({ place, isStale, show: () => this.#showMatch(found, last) });
  }

  /**
   * Moves to the next or previous match within a long line, and gives whether there was one. The
   * results have only an excerpt of such a line. `next` is the result that follows `found`.
   */
  stepInLine(found: FoundLine, next: FoundLine | undefined, by: 1 | -1): boolean {
    const from = this.#chosen?.from;
    if (from === undefined || !(found.isCut || found.column)) return false;
    const spans = this.#spansIn(found, next);
    const span = by > 0 ? spans.find((s) => s.from > from) : spans.findLast((s) => s.from < from);
    if (span) this.#choose(span);
    return span !== undefined;
  }

  /** Gives up on a place that has not been reached yet. */
  cancel(): void {
    const { pager, buffer } = this.source;
    this.#target = undefined;
    pager?.stop();
    if (buffer.length === 0) void pager?.toStart();
  }

  /** Marks the results of a search. With `hasChosen` false, the chosen match is let go. */
  markMatches(matches: marks.Matches | undefined, hasChosen: boolean): void {
    this.#batcher.flush();
    this.#matches = matches;
    if (!hasChosen) this.#chosen = undefined;
    this.view.dispatch({});
  }

  #apply(edit: Edit): void {
    const { view, source } = this;
    const { doc } = view.state;
    const chosen = this.#chosen;
    if (chosen && edit.from < chosen.to) {
      const shift = edit.insert.length - (edit.to - edit.from);
      const isGone = edit.to > chosen.from;
      this.#chosen = isGone ? undefined : { from: chosen.from + shift, to: chosen.to + shift };
    }
    if (edit.insert || edit.to - edit.from < doc.length) return this.#scroll.applyEdit(edit);

    if (source.openAt === "as before" && this.#lastLine) {
      this.#target ??= this.#topTarget(this.#lastLine);
    }
    view.dispatch({ changes: edit });
    this.#scroll.pinned = source.openAt === "end";
    if (doc.length > 0) this.#scroll.toTop(0);
  }

  #onScroll(): void {
    if (!this.#target && this.source.buffer.length > 0) {
      this.#lastLine = this.readerLine;
      this.onScroll?.(this.#lastLine);
    }
    this.#pageIfNearEdge();
  }

  #onProgress(loading: boolean): void {
    const { buffer, extent, pager } = this.source;
    if (!this.source.openAt) return;
    this.#updateGutter();
    if (this.#target) this.#seek(this.#target);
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

  /** Line numbers appear once they are counted, and the text is then wrapped anew beside them. */
  #updateGutter(): void {
    const { buffer } = this.source;
    if (this.#isNumbered === (isCounted(buffer.firstLine) || buffer.from > 0)) return;
    this.#batcher.flush();
    this.#scroll.keepingPlace(() =>
      this.view.dispatch({ effects: gutter.reconfigure(this.#gutter()) }),
    );
  }

  #gutter(): Extension {
    const { buffer } = this.source;
    this.#isNumbered = isCounted(buffer.firstLine) || buffer.from > 0;
    if (!this.#isNumbered) return [];
    const format = (line = Infinity): string => (isCounted(line) ? String(line) : "");
    return lineNumbers({
      formatNumber(row, { doc }) {
        // CodeMirror asks about a row past the end to learn how wide the numbers get.
        if (row > doc.lines) return format(buffer.firstLine + buffer.lineEnds);
        const { from } = doc.line(row);
        return from > 0 && buffer.slice(from - 1, from) === "\r" ? "" : format(buffer.lineAt(from));
      },
    });
  }

  /** Shows the target if the buffer has it, and otherwise waits for it or has it read. */
  #seek(target: Target): void {
    const { buffer, pager, loading, extent, openAt } = this.source;
    this.#target = target;
    this.#scroll.pinned = false;
    if (!openAt || target.isAsked) return;
    const finish = (isRead: boolean): void => {
      if (this.#target !== target || this.abort.aborted) return;
      this.#target = undefined;
      this.#batcher.flush();
      if (isRead) target.show();
    };
    if (!pager) return finish(true);
    const below = { line: target.place.line + LINES_BELOW, length: 0 };
    const holds = pager.holds(target.place) && !target.isStale;
    if (holds && (!loading.peek() || pager.holds(below))) return finish(true);
    // A file that fits is on its way as a whole.
    const fits = extent.peek().size <= buffer.maxBytes;
    if (loading.peek() && (holds || fits || pager.seeking.peek())) return;
    target.isAsked = true;
    void pager.readAt(target.place).then(finish);
  }

  #topTarget(line: number): Target {
    const { buffer } = this.source;
    const show = (): void => this.#scroll.toTop(buffer.rangeOf(line)?.from ?? buffer.length);
    return { place: { line, length: 1 }, show };
  }

  #showPosition(position: Position): void {
    const { buffer } = this.source;
    const endsWithLine = buffer.lineEnds > 0 && buffer.slice(buffer.length - 1, Infinity) === "\n";
    const lastLine = buffer.firstLine + buffer.lineEnds - Number(endsWithLine);
    if (position.line > lastLine) toast(`The file has only ${formatCount(lastLine, "line")}.`);
    this.#marked = position.line > lastLine ? { line: lastLine } : position;
    const { from = 0, to = 0 } = buffer.rangeOf(this.#marked.line) ?? {};
    this.#scroll.centre(Math.min(from + (this.#marked.column ?? 1) - 1, to));
  }

  #showMatch(found: FoundLine, last: boolean): void {
    const inLongLine = last && (found.isCut || found.column);
    const span = inLongLine ? this.#spansIn(found).at(-1) : this.#spansIn(found)[0];
    if (span) return this.#choose(span);
    this.#chosen = undefined;
    this.#showPosition({ line: found.line });
  }

  /** The matches in a result's line, or in its piece of the line, in order. */
  #spansIn(found: FoundLine, next?: FoundLine): marks.Span[] {
    const { source } = this;
    const spans = marks.spansOf(source, found) ?? [];
    const from = marks.startOfFound(source, found);
    const lineEnd = source.buffer.rangeOf(found.line)?.to;
    const literal = this.#matches?.literal;
    if (!literal || from === undefined || lineEnd === undefined) return spans;
    const nextPiece = next?.line === found.line ? marks.startOfFound(source, next) : undefined;
    const to = Math.min(lineEnd, nextPiece ?? Infinity, from + SEARCH_PIECE);
    const all = [...spans, ...marks.literalSpans(source.buffer, literal, { from, to })];
    return all.sort((one, other) => one.from - other.from);
  }

  #choose(span: marks.Span): void {
    this.#chosen = span;
    this.#scroll.centre(span.from);
  }

  #pageIfNearEdge(): void {
    const { source } = this;
    const { pager, buffer } = source;
    if (!pager || !source.openAt || this.#target) return;
    if (source.loading.peek() || pager.following.peek() || pager.failure.peek()) return;
    const { start, atEnd } = source.extent.peek();
    const { scrollTop, clientHeight } = this.view.scrollDOM;
    // Without wrapping, paging a very long line would never get the view away from both edges.
    if (buffer.lineEnds === 0 && this.#scroll.pixelsBelow <= 0 && scrollTop === 0) {
      return this.#pageSideways(start > 0, !atEnd);
    }
    if (start > 0 && buffer.from === 0 && scrollTop < 2 * clientHeight) void pager.pageBack();
    else if (!atEnd && this.#scroll.pixelsBelow < 2 * clientHeight) void pager.pageForward();
  }

  #pageSideways(hasBefore: boolean, hasAfter: boolean): void {
    const { scrollLeft, scrollWidth, clientWidth } = this.view.scrollDOM;
    const { pager } = this.source;
    if (hasBefore && scrollLeft < clientWidth) void pager?.pageBack();
    else if (hasAfter && scrollWidth - scrollLeft < 3 * clientWidth) void pager?.pageForward();
  }

  #decorate(view: EditorView, span: marks.Span): Range<Decoration>[] {
    const { source } = this;
    const found = [
      ...marks.markText(view, source.buffer, span),
      ...(this.#matches ? marks.markMatches(source, this.#matches, this.#chosen, span) : []),
      ...(this.#marked ? marks.markPosition(view, source.buffer, this.#marked, span) : []),
    ];
    // The buffer can be a batch of edits ahead of the editor.
    return found.filter(({ to }) => to <= view.state.doc.length);
  }
}
