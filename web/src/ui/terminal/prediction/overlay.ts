/** Draws a predictor's guess over a terminal, whose own cells it never touches. */

import type { Terminal } from "@xterm/xterm";
import { predictEcho } from "../../../platform/storage/preferences";
import { cellSize } from "../cells";
import { characterWidth } from "../widths";
import { type Guess, type CursorLine, Predictor } from "./predictor";
import "./prediction.css";

/** The layer that shows the guess. It lasts as long as its terminal. */
export class EchoOverlay {
  readonly #element = document.createElement("div");
  readonly #predictor: Predictor;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly terminal: Terminal) {
    this.#predictor = new Predictor(this.#line());
    this.#element.className = "prediction";
    this.#element.ariaHidden = "true";
    terminal.screenElement?.append(this.#element);
    terminal.onWriteParsed(() => {
      if (terminal.modes.synchronizedOutputMode) return;
      this.#predictor.observe(this.#line(), performance.now());
    });
    // A guess gives way in the same frame that draws the true text.
    terminal.onRender(() => this.#draw());
  }

  /** Call with each input as it is sent. */
  type(data: string): void {
    this.#predictor.type(data, performance.now());
    this.#draw();
  }

  #line(): CursorLine {
    const buffer = this.terminal.buffer.active;
    const row = buffer.baseY + buffer.cursorY;
    const line = buffer.getLine(row);
    const before = line?.translateToString(false, 0, buffer.cursorX) ?? "";
    return { row, before, under: line?.getCell(buffer.cursorX)?.getChars() || " " };
  }

  #draw(): void {
    clearTimeout(this.#timer);
    this.#predictor.expire(performance.now());
    const { guess, deadline } = this.#predictor;
    const { baseY, viewportY } = this.terminal.buffer.active;
    if (guess && deadline && predictEcho.peek() && viewportY === baseY) {
      this.#show(guess);
      this.#timer = setTimeout(() => this.#draw(), deadline - performance.now());
    } else if (this.#element.hasChildNodes()) this.#element.replaceChildren();
  }

  #show({ erased, typed }: Guess): void {
    const { cols, buffer, options } = this.terminal;
    const { cursorX, cursorY } = buffer.active;
    const { width, height } = cellSize(this.terminal);
    const start = cursorX - columnsOf(erased);
    Object.assign(this.#element.style, {
      left: `${start * width}px`,
      top: `${cursorY * height}px`,
      maxWidth: `${(cols - start) * width}px`,
      font: `${options.fontSize}px / ${height}px ${options.fontFamily}`,
      height: `${height}px`,
    });
    const cell = (text: string, className: string, columns: number): HTMLElement => {
      const span = Object.assign(document.createElement("span"), { textContent: text, className });
      span.style.width = `${columns * width}px`;
      return span;
    };
    // Blanks cover what was erased, and the true cursor.
    const uncovered = Math.max(0, columnsOf(erased) - columnsOf(typed));
    this.#element.replaceChildren(
      ...[...typed].map((character) => cell(character, "typed", columnsOf(character))),
      cell("", "cursor", 1),
      cell("", "", uncovered),
    );
  }
}

function columnsOf(text: string): number {
  return [...text].reduce((sum, each) => sum + characterWidth(each.codePointAt(0) ?? 0), 0);
}
