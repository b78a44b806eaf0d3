/**
 * A session's terminal on the page. It is kept while other pages are shown, so coming back needs no
 * snapshot.
 */

import { effect, signal, untracked } from "@preact/signals";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import type { Machine } from "../../client/machine";
import { copyText, toast } from "../toast";
import { type Bytes, fromLatin1, utf8 } from "../../protocol/bytes";
import { MAX_HISTORY_LINES } from "../../protocol/generated/limits";
import type { Size } from "../../protocol/messages";
import { screenReader, textSize, touchFirst } from "../../platform/storage/preferences";
import { fontFamily } from "./grid";
import { HeldPaste } from "./held-paste";
import { EchoOverlay } from "./prediction/overlay";
import { Screen } from "../../model/terminal/screen";
import { Pan } from "./pan";
import { theme } from "./theme";
import { ReconnectingAttachment } from "../../model/terminal/reconnecting-attachment";
import { useHolderWidths } from "./widths";
import "./terminal.css";

/** As much as any session can keep. xterm.js allocates only the lines that are used. */
const SCROLLBACK = MAX_HISTORY_LINES;
/** The session reports focus itself, from whether anyone is watching. */
const FOCUS_REPORTS = ["\x1b[I", "\x1b[O"];

/**
 * Owns a session's attachment, and draws it with xterm.js. The emulator behind `terminal` is
 * replaced when the rest of the history arrives.
 */
export class TerminalView {
  readonly element = document.createElement("div");
  readonly attachment: ReconnectingAttachment;
  readonly paste: HeldPaste;
  readonly pan = new Pan(this.element, () => this.terminal);
  /** The view is above the end of the output. */
  readonly scrolledBack = signal(false);
  /** A selection made by touch, which needs handles and a Copy button. */
  readonly selecting = signal(false);
  /** The size of the grid, which another viewer may have set. */
  readonly size = signal<Size | undefined>(undefined);
  /** While this is set, the selection is only a search's match. */
  finding = false;
  /** While this is true the terminal is not replaced, which would cancel the tap's lookup. */
  tapPending?: () => boolean;
  readonly #inputListeners = new Set<(data: string) => void>();
  readonly #stopShowing: () => void;
  #inPointerAction = false;
  #composing = false;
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
    this.element.addEventListener("compositionstart", () => (this.#composing = true));
    this.element.addEventListener("compositionend", () => (this.#composing = false));
    this.element.addEventListener("wheel", ({ deltaY }) => this.#onScroll(deltaY), {
      capture: true,
      passive: true,
    });
    container.append(this.element);
    this.attachment = new ReconnectingAttachment(machine.connection, id, {
      newScreen: () => this.#newScreen(),
      busy: () =>
        this.#composing || this.tapPending?.() || (this.terminal.hasSelection() && !this.finding),
      holding: (held) => paste.holding(held),
      pasteCut: (why) => paste.cut(why),
      inputLost: (how) =>
        toast(
          how === "dropped"
            ? "Not connected, so those keys were not sent."
            : "The connection broke. Your last keys may not have arrived.",
        ),
    });
    let previous: Terminal | undefined;
    this.#stopShowing = effect(() => {
      const { terminal } = this.attachment.screen.value;
      terminal.options = currentOptions();
      if (terminal !== previous) untracked(() => this.#show(terminal, previous));
      previous = terminal;
    });
  }

  /** The emulator that is shown now. */
  get terminal(): Terminal {
    return this.attachment.screen.peek().terminal;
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
    this.#onScroll(lines);
    this.terminal.scrollLines(lines);
  }

  /** Shows the end of the output. */
  jumpToEnd(): void {
    this.terminal.scrollToBottom();
    this.pan.release();
  }

  dispose(): void {
    this.#stopShowing();
    this.attachment.dispose();
    this.element.remove();
  }

  #newScreen(): Screen {
    const terminal = new Terminal({
      ...untracked(currentOptions),
      allowProposedApi: true,
      scrollback: SCROLLBACK,
      // Programs choose colours for a dark background.
      minimumContrastRatio: 3,
      cursorInactiveStyle: touchFirst ? "block" : "outline",
      showCursorImmediately: true,
      macOptionClickForcesSelection: true,
      scrollbar: { width: touchFirst ? 4 : 8 },
      vtExtensions: { colorSchemeQuery: false },
    });
    useHolderWidths(terminal);
    terminal.open(this.element);
    terminal.element?.classList.add("waiting");
    if (touchFirst) terminal.textarea?.setAttribute("inputmode", "none");
    return new Screen(terminal, {
      bell: () => this.#isShown(terminal) && this.#flash(),
      clipboard: (text) => this.#isShown(terminal) && askToCopy(text),
    });
  }

  #isShown(terminal: Terminal): boolean {
    return terminal === this.terminal;
  }

  #show(terminal: Terminal, previous?: Terminal): void {
    terminal.element?.classList.remove("waiting");
    if (previous?.textarea === document.activeElement) terminal.focus();
    this.#echo = new EchoOverlay(terminal);
    terminal.onData((data) => FOCUS_REPORTS.includes(data) || this.#send(data, utf8(data)));
    terminal.onBinary((data) => this.#send(data, fromLatin1(data)));
    terminal.onSelectionChange(() => terminal.hasSelection() || (this.selecting.value = false));
    let top = terminal.buffer.active.viewportY;
    const updateScrolledBack = (): void => {
      top = terminal.buffer.active.viewportY;
      this.scrolledBack.value = this.attachment.screen.peek().linesBack > 0;
      if (!this.scrolledBack.peek()) this.attachment.catchUp();
    };
    terminal.onScroll(() => {
      const before = top;
      updateScrolledBack();
      if (this.scrolledBack.peek()) this.#onScroll(top - before);
    });
    terminal.onRender(() => {
      updateScrolledBack();
      this.pan.follow();
    });
    terminal.onResize((size) => (this.size.value = size));
    this.size.value = { cols: terminal.cols, rows: terminal.rows };
  }

  /**
   * Scrolling up fetches the rest of the history. The wheel and fingers report here themselves:
   * after a flood the terminal holds no history at all, so it doesn't move and reports no scroll.
   */
  #onScroll(distance: number): void {
    if (distance < 0) this.attachment.fetchHistory();
  }

  #send(data: string, bytes: Bytes): void {
    if (!this.#inPointerAction) {
      for (const listener of this.#inputListeners) listener(data);
      this.#echo?.type(data);
      this.pan.release();
    }
    this.attachment.type(bytes);
  }

  #flash(): void {
    if (this.element.getAnimations().length === 0)
      this.element.animate({ opacity: [0.55, 1] }, 300);
  }
}

function currentOptions(): Terminal["options"] {
  return {
    theme: theme.value,
    fontFamily: fontFamily.value,
    fontSize: textSize.value,
    screenReaderMode: screenReader.value,
  };
}

/** Copies a program's text only after a tap, since the user might paste it anywhere unread. */
function askToCopy(text: string): void {
  const start = text.replace(/\s+/g, " ").trim();
  const shown = start.length > 60 ? `${start.slice(0, 60)}…` : start;
  toast(`The program offers “${shown}”`, { label: "Copy", run: () => copyText(text) });
}
