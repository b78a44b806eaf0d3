/**
 * The selection in whichever emulator a session's view shows. After Select all it stands for all of
 * the session's text, of which that emulator holds only a part.
 */

import { signal } from "@preact/signals";
import type { Terminal } from "@xterm/xterm";
import type { PositionedText } from "../../model/terminal/positions";
import type { ReconnectingAttachment } from "../../model/terminal/reconnecting-attachment";
import { copyText } from "../toast";
import { copyHistory } from "./copy-history";
import { carrySelection } from "./selection";

/** Lasts as long as the view. */
export class ShownSelection {
  /** It was made by touch, and so needs handles and a Copy button. */
  readonly byTouch = signal(false);
  #all = false;

  constructor(
    element: HTMLElement,
    private readonly attachment: ReconnectingAttachment,
    private readonly shown: () => Terminal,
  ) {
    element.addEventListener("copy", (event) => this.#onCopy(event), { capture: true });
    element.addEventListener("contextmenu", () => this.#onMenu());
  }

  /** Whether the user is about to copy it, so that a flood must not wipe it out. */
  get awaitsCopy(): boolean {
    return this.byTouch.peek() || this.#all;
  }

  /** Whether it is a range of cells, which another emulator may not have. */
  get isRange(): boolean {
    return this.shown().hasSelection() && !this.#all;
  }

  selectAll(): void {
    this.shown().selectAll();
    this.#all = true;
    if (!this.attachment.paged.peek()) this.attachment.fetchHistory();
  }

  /** Copies it, and says how that went. Call this within a tap or a key press. */
  copy(): void {
    const text = this.shown().getSelection();
    if (this.#all) void copyHistory(this.attachment, text);
    else copyText(text);
  }

  /** Call when the shown emulator reports that its selection has changed. */
  changed(): void {
    this.#all = false;
    if (!this.shown().hasSelection()) this.byTouch.value = false;
  }

  /** Call when `to` is shown in place of `from`. */
  move(from: PositionedText, to: PositionedText): void {
    if (this.#all) return this.selectAll();
    if (from.terminal.buffer.active.type === "normal") carrySelection(from, to);
    this.changed();
  }

  /** xterm.js would copy only from the live screen, which has the focus. */
  #onCopy(event: ClipboardEvent): void {
    if (!this.shown().hasSelection()) return;
    event.preventDefault();
    event.stopPropagation();
    if (this.#all) this.copy();
    else event.clipboardData?.setData("text/plain", this.shown().getSelection());
  }

  /** The browser's menu offers Copy only if the field with the focus has a selection. */
  #onMenu(): void {
    const { textarea } = this.attachment.screen.peek().terminal;
    if (!textarea || textarea === this.shown().textarea) return;
    textarea.value = this.shown().getSelection();
    textarea.select();
  }
}
