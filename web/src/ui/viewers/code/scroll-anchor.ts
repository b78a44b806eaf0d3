/** Keeps an editor's scroll position steady while text is added and dropped at both ends. */

import { EditorView } from "@codemirror/view";
import { readerWrap } from "../../../platform/storage/preferences";
import type { Edit } from "../text/buffer";
import { afterPaint, topLine } from "./editor";

const AT_BOTTOM_PX = 24;
const SETTLE_MS = 1000;
const LONG_LINE = 10_000;

/** Applies edits to an editor and scrolls it. `mayPin` says whether reaching the end pins it. */
export class ScrollAnchor {
  /** The view stays at the end as text arrives. */
  pinned = false;
  /** CodeMirror will scroll in the next frame, and keeps that target right through edits. */
  #scrollPending = false;
  #editedAt = 0;
  /** Counts scrolls, also the user's, so that a second try can tell if it is still wanted. */
  #scrolls = 0;
  /** The offset that was centred, until the user scrolls or the text before it changes. */
  #centred?: number;

  constructor(
    private readonly view: EditorView,
    mayPin: () => boolean,
    signal: AbortSignal,
  ) {
    const { scrollDOM } = view;
    const options = { signal, passive: true };
    let [lastTop, inputAt] = [0, 0];
    for (const type of ["wheel", "touchmove", "keydown", "pointerdown"]) {
      const onInput = (): void => {
        [inputAt, this.#centred] = [Date.now(), undefined];
        this.#scrolls++;
      };
      scrollDOM.addEventListener(type, onInput, options);
    }
    const scrolled = (): void => {
      // Dropping old text moves the view up too, and that must not let go of the end.
      const byUser = Date.now() - inputAt < SETTLE_MS || Date.now() - this.#editedAt > SETTLE_MS;
      if (this.pixelsBelow < AT_BOTTOM_PX) this.pinned ||= mayPin();
      else if (byUser && scrollDOM.scrollTop < lastTop) this.pinned = false;
      lastTop = scrollDOM.scrollTop;
    };
    scrollDOM.addEventListener("scroll", scrolled, options);
    // A keyboard or a banner takes room, and must not push out what is being looked at.
    let height = scrollDOM.clientHeight;
    const resized = new ResizeObserver(() => {
      const lost = height - scrollDOM.clientHeight;
      height = scrollDOM.clientHeight;
      if (lost <= 0 || this.#scrollPending) return;
      if (this.#centred !== undefined) this.centre(this.#centred);
      else if (scrollDOM.scrollTop > 0 && this.pixelsBelow < lost + AT_BOTTOM_PX) this.toEnd();
    });
    resized.observe(scrollDOM);
    signal.addEventListener("abort", () => resized.disconnect());
  }

  /** Whether the end of the text is in view. */
  get isAtBottom(): boolean {
    return this.pinned || this.pixelsBelow < AT_BOTTOM_PX;
  }

  /** How much text lies below the view. */
  get pixelsBelow(): number {
    const { scrollHeight, scrollTop, clientHeight } = this.view.scrollDOM;
    return scrollHeight - scrollTop - clientHeight;
  }

  /**
   * Makes an edit without moving what is being read. Left alone, CodeMirror sticks to the very
   * top and bottom, and loses its place over two edits in one frame.
   */
  applyEdit(edit: Edit): void {
    const { view } = this;
    const free = !this.pinned && !this.#scrollPending && view.state.doc.length > 0;
    const wouldMove =
      free &&
      (edit.from === 0 || (view.scrollDOM.scrollTop > 0 && this.pixelsBelow < AT_BOTTOM_PX));
    const top = wouldMove ? topLine(view) : undefined;
    const changes = view.state.changes(edit);
    const centred = this.#centred;
    const within = wouldMove && top ? this.#middleOfLongLine(top.from) : undefined;
    view.dispatch({ changes });
    this.#editedAt = Date.now();
    const side = edit.from === 0 ? 1 : -1;
    if (this.pinned) this.toEnd();
    else if (within !== undefined) this.centre(changes.mapPos(centred ?? within, side));
    else if (top) this.toTop(changes.mapPos(top.from, side), top.hidden);
    this.#centred =
      centred === undefined || this.pinned ? undefined : changes.mapPos(centred, side);
  }

  /** Makes a change that wraps the text anew, and keeps its end in view if it was. */
  keepingPlace(change: () => void): void {
    const wasAtBottom =
      !this.#scrollPending && this.view.scrollDOM.scrollTop > 0 && this.isAtBottom;
    change();
    if (this.#centred !== undefined) this.centre(this.#centred);
    else if (wasAtBottom) this.toEnd();
  }

  /** Scrolls to the end, and stays there as text arrives. */
  pin(): void {
    this.pinned = true;
    this.toEnd();
  }

  /** Puts the line at offset `at` at the top, with `hidden` pixels of it scrolled out. */
  toTop(at: number, hidden = 0): void {
    this.#scrollTo(at, { y: "start", yMargin: -hidden });
  }

  /** Scrolls to the end of the text. Like `centre`, it tries again in a very long line. */
  toEnd(tries = 4): void {
    const { doc } = this.view.state;
    // Without wrapping, the end of a long last line would also scroll the view sideways.
    const at = readerWrap.peek() ? doc.length : doc.line(doc.lines).from;
    this.#scrollTo(at, { y: "end", yMargin: AT_BOTTOM_PX });
    if (tries === 1 || doc.lineAt(Math.max(0, at - 1)).length < LONG_LINE) return;
    const scrolls = this.#scrolls;
    afterPaint(
      () => this.view.dom.isConnected && scrolls === this.#scrolls && this.toEnd(tries - 1),
    );
  }

  /** Centres the offset `at`. Within a very long line heights are guesses, so it tries again. */
  centre(at: number, tries = 3): void {
    const { view } = this;
    const { doc } = view.state;
    this.pinned = false;
    this.#scrollTo(at, { y: "center", xMargin: 100 });
    this.#centred = at;
    if (tries === 1 || doc.lineAt(at).length < LONG_LINE) return;
    afterPaint(() => {
      if (view.dom.isConnected && this.#centred !== undefined)
        this.centre(this.#centred, tries - 1);
    });
  }

  /** In a very long line, its start says nothing about what is in view. */
  #middleOfLongLine(lineStart: number): number | undefined {
    const { view } = this;
    if (view.state.doc.lineAt(lineStart).length < LONG_LINE) return undefined;
    const { x, y, width, height } = view.scrollDOM.getBoundingClientRect();
    const middle = {
      x: x + width / 2,
      y: readerWrap.peek() ? y + height / 2 : view.documentTop + 1,
    };
    return view.posAtCoords(middle, false);
  }

  #scrollTo(at: number, options: Parameters<typeof EditorView.scrollIntoView>[1]): void {
    this.#scrollPending = true;
    this.#scrolls++;
    this.#centred = undefined;
    this.view.dispatch({ effects: EditorView.scrollIntoView(at, options) });
    this.view.requestMeasure({ key: this, read: () => (this.#scrollPending = false) });
  }
}
