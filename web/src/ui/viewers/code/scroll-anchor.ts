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

  constructor(
    private readonly view: EditorView,
    mayPin: () => boolean,
    signal: AbortSignal,
  ) {
    const { scrollDOM } = view;
    const options = { signal, passive: true };
    let [lastTop, inputAt] = [0, 0];
    for (const type of ["wheel", "touchmove", "keydown", "pointerdown"]) {
      scrollDOM.addEventListener(type, () => (inputAt = Date.now()), options);
    }
    const scrolled = (): void => {
      // Dropping old text moves the view up too, and that must not let go of the end.
      const byUser = Date.now() - inputAt < SETTLE_MS || Date.now() - this.#editedAt > SETTLE_MS;
      if (this.pixelsBelow < AT_BOTTOM_PX) this.pinned ||= mayPin();
      else if (byUser && scrollDOM.scrollTop < lastTop) this.pinned = false;
      lastTop = scrollDOM.scrollTop;
    };
    scrollDOM.addEventListener("scroll", scrolled, options);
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
    view.dispatch({ changes });
    this.#editedAt = Date.now();
    if (this.pinned) this.toEnd();
    else if (top) this.toTop(changes.mapPos(top.from, edit.from === 0 ? 1 : -1), top.hidden);
  }

  /** Puts the line at offset `at` at the top, with `hidden` pixels of it scrolled out. */
  toTop(at: number, hidden = 0): void {
    this.#scrollTo(at, { y: "start", yMargin: -hidden });
  }

  /** Scrolls to the end of the text. */
  toEnd(): void {
    const { doc } = this.view.state;
    // Without wrapping, the end of a long last line would also scroll the view sideways.
    const at = readerWrap.peek() ? doc.length : doc.line(doc.lines).from;
    this.#scrollTo(at, { y: "end", yMargin: AT_BOTTOM_PX });
  }

  /** Centres the offset `at`. Within a very long line heights are guesses, so it tries again. */
  centre(at: number, tries = 3): void {
    const { view } = this;
    const { doc } = view.state;
    this.pinned = false;
    this.#scrollTo(at, { y: "center", xMargin: 100 });
    if (tries === 1 || doc.lineAt(at).length < LONG_LINE) return;
    afterPaint(() => view.dom.isConnected && view.state.doc === doc && this.centre(at, tries - 1));
  }

  #scrollTo(at: number, options: Parameters<typeof EditorView.scrollIntoView>[1]): void {
    this.#scrollPending = true;
    this.view.dispatch({ effects: EditorView.scrollIntoView(at, options) });
    this.view.requestMeasure({ key: this, read: () => (this.#scrollPending = false) });
  }
}
