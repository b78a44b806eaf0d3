/** Keeps an editor's view where it belongs while text comes and goes at both ends. */

import { EditorView } from "@codemirror/view";
import { readerWrap } from "../../../platform/storage/preferences";
import type { Edit } from "../text/buffer";
import { afterPaint, topLine } from "./editor";

const AT_BOTTOM_PX = 24;
const SETTLE_MS = 1000;
const LONG_LINE = 10_000;

export class Scroll {
  /** The view keeps to the end as text arrives. */
  pinned = false;
  /** CodeMirror has a place to scroll to in the next frame, and carries that through edits. */
  #steered = false;
  #editedAt = 0;

  constructor(
    private readonly view: EditorView,
    mayPin: () => boolean,
    signal: AbortSignal,
  ) {
    const { scrollDOM } = view;
    const options = { signal, passive: true };
    let [lastTop, handledAt] = [0, 0];
    for (const type of ["wheel", "touchmove", "keydown", "pointerdown"]) {
      scrollDOM.addEventListener(type, () => (handledAt = Date.now()), options);
    }
    const scrolled = (): void => {
      // Dropping old text moves the view up too, and that must not let go of the end.
      const byUser = Date.now() - handledAt < SETTLE_MS || Date.now() - this.#editedAt > SETTLE_MS;
      if (this.below < AT_BOTTOM_PX) this.pinned ||= mayPin();
      else if (byUser && scrollDOM.scrollTop < lastTop) this.pinned = false;
      lastTop = scrollDOM.scrollTop;
    };
    scrollDOM.addEventListener("scroll", scrolled, options);
  }

  /** The pixels of text under the view. */
  get below(): number {
    const { scrollHeight, scrollTop, clientHeight } = this.view.scrollDOM;
    return scrollHeight - scrollTop - clientHeight;
  }

  /**
   * Makes an edit without moving what is being read. Left alone, CodeMirror sticks to the very
   * top and bottom, and loses its place over two edits in one frame.
   */
  across(edit: Edit): void {
    const { view } = this;
    const free = !this.pinned && !this.#steered && view.state.doc.length > 0;
    const adrift =
      free && (edit.from === 0 || (view.scrollDOM.scrollTop > 0 && this.below < AT_BOTTOM_PX));
    const top = adrift ? topLine(view) : undefined;
    const changes = view.state.changes(edit);
    view.dispatch({ changes });
    this.#editedAt = Date.now();
    if (this.pinned) this.toEnd();
    else if (top) this.toTop(changes.mapPos(top.from, edit.from === 0 ? 1 : -1), top.hidden);
  }

  toTop(at: number, hidden = 0): void {
    this.#steer(at, { y: "start", yMargin: -hidden });
  }

  toEnd(): void {
    const { doc } = this.view.state;
    // Without wrapping, the end of a long last line would also scroll the view sideways.
    const at = readerWrap.peek() ? doc.length : doc.line(doc.lines).from;
    this.#steer(at, { y: "end", yMargin: AT_BOTTOM_PX });
  }

  /** Within a very long line heights are guesses, so the first try may fall short. */
  centre(at: number, tries = 3): void {
    const { view } = this;
    const { doc } = view.state;
    this.pinned = false;
    this.#steer(at, { y: "center", xMargin: 100 });
    if (tries === 1 || doc.lineAt(at).length < LONG_LINE) return;
    afterPaint(() => view.dom.isConnected && view.state.doc === doc && this.centre(at, tries - 1));
  }

  #steer(at: number, options: Parameters<typeof EditorView.scrollIntoView>[1]): void {
    this.#steered = true;
    this.view.dispatch({ effects: EditorView.scrollIntoView(at, options) });
    this.view.requestMeasure({ key: this, read: () => (this.#steered = false) });
  }
}
