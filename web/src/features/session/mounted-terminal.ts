/** A session's terminal for as long as its page is shown: its size, the pointer and the focus. */

import { type ReadonlySignal, signal } from "@preact/signals";
import type { Terminal } from "@xterm/xterm";
import type { ViewChoice } from "../../model/conversation/view-choice";
import type { SendContext } from "../../model/draft/draft";
import { asksForPassword } from "../../model/draft/password";
import type { SessionModel } from "../../model/session";
import { textSize, touchFirst } from "../../platform/storage/preferences";
import type { Size } from "../../protocol/messages";
import type { Cell } from "../../ui/terminal/cells";
import { gridOf } from "../../ui/terminal/grid";
import { bindPointer } from "../../ui/terminal/pointer";
import type { TerminalView } from "../../ui/terminal/view";
import { switchSession } from "./actions";
import { showTerminal } from "./recent-terminals";

/** A program reprints everything at each size, so only the size that a change ends on is sent. */
const SETTLE_MS = 150;

/** What the terminal needs of a phone's on-screen keyboard. */
export interface SoftKeyboard {
  /** The hidden field that takes the typing. */
  readonly field: HTMLElement;
  /** Text that an input method has not yet committed. */
  readonly composing: ReadonlySignal<string>;
  raise(): void;
}

/** What other features contribute to a terminal. */
export interface TerminalParts<Keyboard extends SoftKeyboard> {
  /** Makes the keyboard. The emulator is given as a function, since it is replaced now and then. */
  newKeyboard: (terminal: () => Terminal) => Keyboard;
  /** Sees each tap or click first, and returns true to keep it from the program. */
  claimTap: (cell: Cell) => boolean;
}

/** Made when a session's page opens, and disposed of when it closes. The terminal outlives it. */
export class MountedTerminal<Keyboard extends SoftKeyboard = SoftKeyboard> {
  readonly view: TerminalView;
  readonly keyboard: Keyboard;
  /** The columns and rows that would fill the page. */
  readonly fittingSize = signal<Size | undefined>(undefined);
  readonly #cleanups: (() => void)[];

  /** `sizer` is an element that takes the space which the grid may fill. */
  constructor(
    private readonly session: SessionModel,
    private readonly choice: ViewChoice,
    container: HTMLElement,
    sizer: Element,
    { newKeyboard, claimTap }: TerminalParts<Keyboard>,
  ) {
    const view = (this.view = showTerminal(session, container));
    this.keyboard = newKeyboard(() => view.live);
    if (touchFirst) container.append(this.keyboard.field);

    const { draft } = session;
    this.#cleanups = [
      this.#followSize(container, sizer),
      choice.view.subscribe((shown) => (shown === "terminal" ? this.fit() : this.#standBack())),
      bindPointer(container, view, {
        claim: claimTap,
        raiseKeyboard: () => this.focus(),
        swipe: (direction) => switchSession(session, direction === "left" ? 1 : -1),
      }),
      // This note tells the user to answer the program's question, which is at the end of the output.
      draft.note.subscribe((note) => note?.kind === "blocked" && view.jumpToEnd()),
      view.onInput(() => {
        draft.keyPressed();
        // An agent that is started by these keys must not take the terminal from under the fingers.
        choice.show("terminal");
      }),
    ];
    // Only now, so that the request to attach carries the size.
    session.presence.shown.value = true;
  }

  /** Directs typing to the terminal. On a phone, that raises the keyboard. */
  focus(): void {
    if (!touchFirst) this.view.live.focus();
    else if (!this.view.attachment.exit.peek()) this.keyboard.raise();
  }

  /** What the terminal shows now, for a message that is about to be sent. */
  sendContext(): SendContext {
    const { screen, phase } = this.view.attachment;
    const { seq, terminal } = screen.peek();
    return {
      seen: seq,
      live: phase.peek() === "live",
      passwordPrompt: asksForPassword(terminal),
      hidden: this.choice.view.peek() === "conversation",
    };
  }

  /** Takes the session's size back from another viewer, unless the terminal isn't shown. */
  fit(): void {
    const size = this.fittingSize.peek();
    if (size && this.choice.view.peek() === "terminal") this.view.attachment.resize(size);
  }

  /** Takes the terminal off the page. It stays in memory, detached from the session. */
  dispose(): void {
    for (const cleanup of this.#cleanups) cleanup();
    this.session.presence.shown.value = false;
    this.view.element.remove();
  }

  /** Behind another view, the terminal stays attached so that the session counts as watched. */
  #standBack(): void {
    this.view.attachment.releaseSize();
    // Output is dropped while the view is scrolled back, and a message says how much was seen.
    this.view.jumpToEnd();
  }

  #followSize(element: HTMLElement, sizer: Element): () => void {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const measure = (): void => {
      const [size, before] = [gridOf(sizer, textSize.peek()), this.fittingSize.peek()];
      if (size.cols === before?.cols && size.rows === before.rows) return;
      this.fittingSize.value = size;
      this.view.history.resize(size);
      this.fit();
    };
    const changed = (): void => {
      this.view.pan.follow();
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
