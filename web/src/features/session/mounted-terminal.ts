/** Ties a session's terminal to its page: its size, the pointer, the keyboard and the reader. */

import { effect, signal, untracked } from "@preact/signals";
import type { Machine } from "../../client/machine";
import { pageVisible } from "../../platform/visibility";
import { tapped } from "../notify/taps";
import { terminalCovered } from "../../model/presence";
import type { Size } from "../../protocol/messages";
import type { Reader } from "../reader";
import { textSize, touchFirst } from "../../platform/storage/preferences";
import { gridOf } from "../../ui/terminal/grid";
import { bindPointer } from "../../ui/terminal/pointer";
import type { TerminalView } from "../../ui/terminal/view";
import type { Sight } from "../../model/draft/draft";
import { draftFor } from "../../model/draft/orphans";
import { Keyboard } from "../typing/keyboard";
import { asksForPassword } from "../../model/draft/password";
import { switchSession } from "./actions";
import { showView } from "./recent-terminals";

/** A program reprints everything at each size, so only the size that a change ends on is sent. */
const SETTLE_MS = 150;

export class Stage {
  readonly view: TerminalView;
  readonly keyboard = new Keyboard(() => this.view.terminal);
  /** The size that would fill this screen. */
  readonly wanted = signal<Size | undefined>(undefined);
  readonly #undo: (() => void)[];

  constructor(machine: Machine, id: string, element: HTMLElement, sizer: Element, reader: Reader) {
    const view = (this.view = showView(machine, id, element));
    if (touchFirst) element.append(this.keyboard.field);

    const draft = draftFor(machine, id);
    let links: ReturnType<Reader["attach"]> | undefined;
    this.#undo = [
      this.#followSize(element, sizer),
      reader.covering.subscribe((covering) => (terminalCovered.value = covering)),
      effect(() => view.attachment.watch(pageVisible.value)),
      effect(() => {
        if (tapped.value?.session !== id || tapped.value.offer !== undefined) return;
        tapped.value = undefined;
        reader.pages.close();
      }),
      effect(() => {
        const { terminal } = view.attachment.screen.value;
        links = untracked(() => reader.attach(terminal, () => view.attachment.fetchHistory()));
      }),
      bindPointer(element, view, {
        claim: (cell) => {
          view.noteTap();
          return links?.tap(cell) ?? false;
        },
        raiseKeyboard: () => this.focus(),
        swipe: (direction) => switchSession(machine, id, direction === "left" ? 1 : -1),
      }),
      // The note points to the program's question, and a key answers that.
      draft.note.subscribe((note) => note?.kind === "blocked" && view.jumpToEnd()),
      view.onInput(() => draft.keyPressed()),
      () => reader.dispose(),
    ];
    if (!touchFirst) this.focus();
  }

  focus(): void {
    if (!touchFirst) this.view.terminal.focus();
    else if (!this.view.attachment.exit.peek()) this.keyboard.raise();
  }

  look(): Sight {
    const { screen, phase } = this.view.attachment;
    const { seq, terminal } = screen.peek();
    return { seen: seq, live: phase.peek() === "live", passwordPrompt: asksForPassword(terminal) };
  }

  /** Takes the session's size back from another viewer. */
  fit(): void {
    const size = this.wanted.peek();
    if (size) this.view.attachment.resize(size);
  }

  dispose(): void {
    for (const undo of this.#undo) undo();
    this.view.attachment.watch(false);
    this.view.element.remove();
  }

  #followSize(element: HTMLElement, sizer: Element): () => void {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const measure = (): void => {
      const [size, before] = [gridOf(sizer, textSize.peek()), this.wanted.peek()];
      if (size.cols === before?.cols && size.rows === before.rows) return;
      this.wanted.value = size;
      this.fit();
    };
    const changed = (): void => {
      this.view.slide.follow();
      clearTimeout(timer);
      timer = setTimeout(measure, SETTLE_MS);
    };
    measure();
    const observer = new ResizeObserver(changed);
    observer.observe(sizer);
    observer.observe(element);
    const stopFollowingText = textSize.subscribe(changed);
    return () => {
      observer.disconnect();
      stopFollowingText();
      clearTimeout(timer);
    };
  }
}
