/**
 * A session's terminal on the page. It is kept while other pages are shown, so coming back needs no
 * snapshot.
 */

import { type Signal, effect, signal, untracked } from "@preact/signals";
import type { Terminal } from "@xterm/xterm";
import type { Machine } from "../../client/machine";
import type { HistoryPage } from "../../model/terminal/history-page";
import { HistoryReader } from "../../model/terminal/history-reader";
import { ReconnectingAttachment } from "../../model/terminal/reconnecting-attachment";
import { Screen } from "../../model/terminal/screen";
import { type Bytes, fromLatin1, utf8 } from "../../protocol/bytes";
import type { Size } from "../../protocol/messages";
import { copyText, toast, toastError } from "../toast";
import { currentOptions, openTerminal, setShown } from "./emulator";
import { handleKeys } from "./hardware-keys";
import { HeldPaste } from "./held-paste";
import { Pan } from "./pan";
import { EchoOverlay } from "./prediction/overlay";
import { ShownSelection } from "./shown-selection";

/** The session reports focus itself, from whether anyone is watching. */
const FOCUS_REPORTS = ["\x1b[I", "\x1b[O"];

/**
 * Owns a session's attachment, and draws it with xterm.js. It shows either the live screen or a
 * page of history, and the emulators of both are replaced now and then. Keys always go to the live
 * screen, which knows the modes that the program has set.
 */
export class TerminalView {
  readonly element = document.createElement("div");
  readonly attachment: ReconnectingAttachment;
  readonly history: HistoryReader;
  readonly selection: ShownSelection;
  readonly paste: HeldPaste;
  readonly pan = new Pan(this.element, () => this.terminal);
  /** The view doesn't follow the output, because it is scrolled back or a selection holds it. */
  readonly scrolledBack = signal(false);
  /** The size of the live screen, which another viewer may have set. */
  readonly size = signal<Size | undefined>(undefined);
  /** While this is true the terminal is not replaced, which would cancel the tap's lookup. */
  tapPending?: () => boolean;
  readonly #inputListeners = new Set<(data: string) => void>();
  readonly #life = new AbortController();
  #inPointerAction = false;
  #composing = false;
  #mouseDown = false;
  #echo?: EchoOverlay;

  /** `container` must be on the page: a terminal measures its font when it opens. */
  constructor(
    readonly machine: Machine,
    readonly id: string,
    container: HTMLElement,
    /** Leaves a note that stays until it has been seen. */
    leaveNote: (text: string) => void,
  ) {
    const paste = (this.paste = new HeldPaste(leaveNote));
    this.element.className = "grid";
    container.append(this.element);
    const hasSelection = (): boolean => this.selection.isRange;
    const inGesture = (): boolean => this.#mouseDown || this.tapPending?.() === true;
    this.attachment = new ReconnectingAttachment(machine.connection, id, {
      newScreen: () => this.#newScreen(),
      busy: () =>
        this.#composing || (this.terminal === this.live && (inGesture() || hasSelection())),
      inUse: () => this.terminal === this.live && this.selection.awaitsCopy,
      holding: (held) => paste.holding(held),
      pasteCut: (why) => paste.cut(why),
      inputLost: (how) =>
        toast(
          how === "dropped"
            ? "Not connected, so those keys were not sent."
            : "The connection broke. Your last keys may not have arrived.",
        ),
    });
    this.history = new HistoryReader(this.attachment, {
      newTerminal: (size) => openTerminal(this.element, size),
      inGesture,
      hasSelection,
      failed: toastError,
    });
    this.selection = new ShownSelection(this.element, this.attachment, () => this.terminal);
    this.#listenToElement();
    this.#followEmulators();
  }

  /** What is shown now. Reading it in a component or an effect follows its changes. */
  get shown(): Screen | HistoryPage {
    return this.history.page.value ?? this.attachment.screen.value;
  }

  /** The emulator that is shown now. */
  get terminal(): Terminal {
    return untracked(() => this.shown.terminal);
  }

  /** The emulator that has the session's screen and takes the keys, whether or not it is shown. */
  get live(): Terminal {
    return this.attachment.screen.peek().terminal;
  }

  /** Whether there is a selection made by touch. */
  get selecting(): Signal<boolean> {
    return this.selection.byTouch;
  }

  /** Whether the user is waiting for history to arrive. It reads signals. */
  get loadingHistory(): boolean {
    const fetchingAll = this.scrolledBack.value && this.attachment.fetchingHistory.value;
    return fetchingAll || this.history.waiting.value;
  }

  /**
   * Calls `listener` with what is typed or pasted, just before it is sent. Returns what removes it.
   */
  onInput(listener: (data: string) => void): () => void {
    this.#inputListeners.add(listener);
    return () => this.#inputListeners.delete(listener);
  }

  /** Input that `action` causes comes from a finger, so it doesn't move the view as typing does. */
  asPointer(action: () => void): void {
    this.#inPointerAction = true;
    action();
    this.#inPointerAction = false;
  }

  /** Scrolls through the history; up if `lines` is negative. */
  scrollLines(lines: number): void {
    const { terminal } = this;
    const top = terminal.buffer.active.viewportY;
    terminal.scrollLines(lines);
    if (terminal.buffer.active.viewportY === top) this.#onScroll(lines);
  }

  /** Shows the end of the output. */
  jumpToEnd(): void {
    if (this.selection.awaitsCopy) this.terminal.clearSelection();
    this.history.leave();
    this.live.scrollToBottom();
    this.pan.release();
  }

  dispose(): void {
    this.#life.abort();
    this.history.dispose();
    this.attachment.dispose();
    this.element.remove();
  }

  #newScreen(): Screen {
    const terminal = openTerminal(this.element);
    return new Screen(terminal, {
      bell: () => terminal === this.live && this.#flash(),
      clipboard: (text) => terminal === this.live && askToCopy(text),
    });
  }

  #listenToElement(): void {
    const { element } = this;
    const options = { capture: true, signal: this.#life.signal };
    element.addEventListener("compositionstart", () => (this.#composing = true));
    element.addEventListener("compositionend", () => (this.#composing = false));
    element.addEventListener(
      "mousedown",
      ({ button }) => (this.#mouseDown = button === 0),
      options,
    );
    for (const type of ["mouseup", "blur"]) {
      addEventListener(type, () => (this.#mouseDown = false), { signal: this.#life.signal });
    }
    element.addEventListener("wheel", ({ deltaY }) => this.#onWheel(Math.sign(deltaY)), {
      ...options,
      passive: true,
    });
  }

  /** Prepares each new emulator, and shows the right one. */
  #followEmulators(): void {
    let live: Terminal | undefined;
    let shown: Screen | HistoryPage | undefined;
    const stops = [
      effect(() => {
        const screen = this.attachment.screen.value;
        untracked(() => this.#prepareLive(screen, live));
        live = screen.terminal;
      }),
      effect(() => {
        const [previous, next] = [shown, this.shown];
        shown = next;
        if (next !== previous) untracked(() => this.#show(next, previous));
      }),
      effect(() => void (this.attachment.screen.value.terminal.options = currentOptions())),
      effect(() => {
        currentOptions();
        untracked(() => this.history.redraw());
      }),
      this.attachment.paints.subscribe(() => this.#noteScrolledBack()),
    ];
    this.#life.signal.addEventListener("abort", () => stops.forEach((stop) => stop()));
  }

  #prepareLive(screen: Screen, previous?: Terminal): void {
    const { terminal } = screen;
    terminal.element?.classList.add("live");
    if (previous?.textarea === document.activeElement) terminal.focus();
    this.#echo = new EchoOverlay(terminal);
    terminal.onData((data) => FOCUS_REPORTS.includes(data) || this.#send(data, utf8(data)));
    terminal.onBinary((data) => this.#send(data, fromLatin1(data)));
    handleKeys(screen, {
      scrollPages: (count) => this.scrollLines(count * Math.max(1, this.terminal.rows - 1)),
      selectAll: () => this.selection.selectAll(),
    });
    terminal.onResize((size) => (this.size.value = size));
    this.size.value = { cols: terminal.cols, rows: terminal.rows };
    this.#followView(terminal);
  }

  #show(next: Screen | HistoryPage, previous?: Screen | HistoryPage): void {
    const { terminal } = next;
    const isPage = terminal !== this.live;
    setShown(terminal, true);
    if (isPage) {
      terminal.textarea?.addEventListener("focus", () => this.live.focus());
      terminal.textarea?.setAttribute("tabindex", "-1");
      this.#followView(terminal);
    }
    if (previous) {
      setShown(previous.terminal, false);
      this.selection.move(previous, next);
    }
    if (isPage) {
      this.live.clearSelection();
      this.live.scrollToBottom();
    }
    this.#noteScrolledBack();
    this.pan.follow();
  }

  /** Follows the scrolling and the selection of `terminal`, whenever it is the one that is shown. */
  #followView(terminal: Terminal): void {
    terminal.onSelectionChange(() => {
      if (terminal !== this.terminal) return;
      this.selection.changed();
      this.#noteScrolledBack();
    });
    let top = terminal.buffer.active.viewportY;
    terminal.onScroll(() => {
      const { viewportY, baseY } = terminal.buffer.active;
      const distance = viewportY - top;
      top = viewportY;
      if (terminal !== this.terminal || distance === 0) return;
      // Output scrolls the live screen too, but only while the view is at its end.
      if (viewportY < baseY || this.scrolledBack.peek()) this.#onScroll(distance);
      this.#noteScrolledBack();
    });
    terminal.onRender(() => {
      top = terminal.buffer.active.viewportY;
      if (terminal !== this.terminal) return;
      this.#noteScrolledBack();
      this.pan.follow();
    });
  }

  #noteScrolledBack(): void {
    const { linesBack, seq } = this.attachment.screen.peek();
    const selected = this.terminal === this.live && this.selection.awaitsCopy;
    const held = linesBack > 0 || (selected && seq === undefined);
    this.scrolledBack.value = held || this.terminal !== this.live;
    if (!held) this.attachment.catchUp();
  }

  /** At an edge the terminal doesn't move, and so reports no scroll. */
  #onWheel(direction: number): void {
    const { buffer, modes } = this.terminal;
    const edge = direction < 0 ? 0 : buffer.active.baseY;
    const scrolls = direction !== 0 && modes.mouseTrackingMode === "none";
    if (scrolls && buffer.active.viewportY === edge) this.#onScroll(direction);
  }

  #onScroll(rows: number): void {
    if (this.terminal.buffer.active.type !== "normal") return;
    if (this.attachment.paged.peek()) this.history.scrolled(rows);
    else if (rows < 0) this.attachment.fetchHistory();
  }

  #send(data: string, bytes: Bytes): void {
    if (!this.#inPointerAction) {
      for (const listener of this.#inputListeners) listener(data);
      this.#echo?.type(data);
      this.jumpToEnd();
    }
    this.attachment.type(bytes);
  }

  #flash(): void {
    if (this.element.getAnimations().length === 0)
      this.element.animate({ opacity: [0.55, 1] }, 300);
  }
}

/** Copies a program's text only after a tap, since the user might paste it anywhere unread. */
function askToCopy(text: string): void {
  const start = text.replace(/\s+/g, " ").trim();
  const shown = start.length > 60 ? `${start.slice(0, 60)}…` : start;
  toast(`The program offers “${shown}”`, { label: "Copy", run: () => copyText(text) });
}
