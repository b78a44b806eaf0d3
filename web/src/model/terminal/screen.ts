/** A terminal emulator, and how much of a session's output it holds. */

import type { Terminal } from "@xterm/xterm";
import { type Bytes, fromBase64 } from "../../protocol/bytes";
import { STATE_OSC } from "../../protocol/generated/constants";
import type { HistoryPosition, Size } from "../../protocol/messages";
import { KeyModes } from "./key-modes";
import { Positions, START } from "./positions";

/** What output can do besides drawing. */
export interface ScreenEffects {
  bell(): void;
  /** A program asks, by OSC 52, to put text on the clipboard. */
  clipboard(text: string): void;
}

const CSI_QUERIES = [
  { final: "c" },
  { prefix: ">", final: "c" },
  { final: "n" },
  { prefix: "?", final: "n" },
  { intermediates: "$", final: "p" },
  { prefix: "?", intermediates: "$", final: "p" },
  { prefix: ">", final: "q" },
  { prefix: "?", final: "u" },
];
const COLOUR_OSCS = [4, 10, 11, 12];
const CLIPBOARD_OSC = 52;

/** How far above its last row a terminal's view is, in rows. */
export function linesBack({ buffer: { active } }: Terminal): number {
  return active.baseY - active.viewportY;
}

/** How many rows of a terminal's screen reach down to the cursor or the last text. */
export function usedRows({ buffer: { active }, rows }: Terminal): number {
  const textAt = (y: number): string => active.getLine(active.baseY + y)?.translateToString() ?? "";
  let last = rows - 1;
  while (last > active.cursorY && !textAt(last).trim()) last--;
  return last + 1;
}

/** Wraps an xterm.js terminal, which may be a headless one. */
export class Screen {
  /** The output offset that the screen has reached. Undefined if it needs a snapshot to go on. */
  seq?: number;
  /** Lines of history that the last snapshot left out. */
  omitted = 0;
  /** The size has changed since that snapshot. xterm.js resizes a little unlike the holder. */
  resized = false;
  /** The position of the first cell of the history. An older holder doesn't report it. */
  top?: HistoryPosition;
  readonly keys: KeyModes;
  #sessionSize?: Size;
  #replaying = 0;
  readonly #unparsed = new Set<() => void>();

  constructor(
    readonly terminal: Terminal,
    effects: ScreenEffects,
  ) {
    const { parser } = terminal;
    // The session answers queries. A second answer would arrive in the shell as typing.
    for (const query of CSI_QUERIES) parser.registerCsiHandler(query, () => true);
    parser.registerDcsHandler({ intermediates: "$", final: "q" }, () => true);
    for (const osc of COLOUR_OSCS) parser.registerOscHandler(osc, (data) => data.includes("?"));

    terminal.onBell(() => this.#replaying === 0 && effects.bell());
    parser.registerOscHandler(CLIPBOARD_OSC, (data) => {
      const text = this.#replaying === 0 && clipboardText(data);
      if (text) effects.clipboard(text);
      return true;
    });
    this.keys = new KeyModes(parser);
    parser.registerOscHandler(STATE_OSC, (data) => {
      const [name, first, second] = data.split(/[=,]/);
      if (name === "keyboard") this.keys.kittyFlags = Number(first);
      if (name === "top") this.top = { line: Number(first), column: Number(second) };
      return true;
    });
  }

  /** How far above the end of the output the view is, in lines. */
  get linesBack(): number {
    return linesBack(this.terminal);
  }

  /** The positions of the history and the primary screen. Without `top` they count from 0. */
  get positions(): Positions {
    return new Positions(this.terminal.buffer.normal, this.terminal.cols, this.top ?? START);
  }

  /** The position at which the history ends and the primary screen begins. */
  get screenTop(): HistoryPosition {
    return this.positions.at({ row: this.terminal.buffer.normal.baseY, col: 0 });
  }

  /** Whether the screen and its history hold no text. */
  get empty(): boolean {
    const { active } = this.terminal.buffer;
    for (let row = 0; row < active.length; row++) {
      if (active.getLine(row)?.translateToString().trim()) return false;
    }
    return true;
  }

  /** Whether a snapshot with all history would differ from what this screen holds. */
  get incomplete(): boolean {
    return this.omitted > 0 || this.resized;
  }

  /** Settles once the bytes, and all before them, are on the screen. */
  write(bytes: Bytes): Promise<void> {
    return this.#write(bytes, () => {});
  }

  /**
   * Like `write`, for output from the past: it rings no bell and leaves the clipboard alone.
   */
  replay(bytes: Bytes): Promise<void> {
    this.#replaying++;
    return this.#write(bytes, () => this.#replaying--);
  }

  /** xterm.js first parses what was written before, so the resize keeps its place in the output. */
  resize({ cols, rows }: Size): void {
    if (cols === this.#sessionSize?.cols && rows === this.#sessionSize.rows) return;
    this.#sessionSize = { cols, rows };
    this.resized = true;
    this.terminal.resize(cols, rows);
  }

  /** Call before writing a snapshot, which leaves the screen at the offset `seq`. */
  beginSnapshot({ cols, rows, omitted }: Size & { omitted: number }, seq: number): void {
    this.#sessionSize = { cols, rows };
    this.terminal.resize(cols, rows);
    this.seq = seq;
    this.omitted = omitted;
    this.resized = false;
  }

  /**
   * Rewraps what an ended session has left, since that takes no viewer's size any more. It does
   * nothing until all output is on the screen.
   */
  rewrap({ cols, rows }: Size): void {
    const { terminal } = this;
    if (this.#unparsed.size > 0 || (cols === terminal.cols && rows === terminal.rows)) return;
    const { active, normal } = terminal.buffer;
    // xterm.js cuts off what is below the cursor, and it never rewraps the alternate screen.
    if (active.type === "normal") terminal.write(`\x1b[?6l\x1b[${usedRows(terminal)}H`);
    else if (cols < terminal.cols || rows < usedRows(terminal)) {
      const lines = Array.from({ length: usedRows(terminal) }, (_, y) =>
        active.getLine(y)?.translateToString().trimEnd(),
      );
      const newLine = normal.cursorX > 0 ? "\r\n" : "";
      terminal.write(`\x1b[?1049l\x1b[!p${newLine}\x1b[J${lines.join("\r\n")}`);
    }
    // A drag must scroll, though the program never turned its mouse reports off.
    terminal.write("\x1b[?1000l\x1b[?25l");
    terminal.options.reflowCursorLine = true;
    terminal.resize(cols, rows);
  }

  /** Frees the emulator. Pending writes settle, since their bytes must still be acknowledged. */
  dispose(): void {
    this.terminal.dispose();
    for (const settle of this.#unparsed) settle();
  }

  #write(bytes: Bytes, parsed: () => void): Promise<void> {
    return new Promise((resolve) => {
      this.#unparsed.add(resolve);
      this.terminal.write(bytes, () => {
        this.#unparsed.delete(resolve);
        parsed();
        resolve();
      });
    });
  }
}

/** Undefined for a request to read the clipboard, which is never granted, and for bad base64. */
function clipboardText(data: string): string | undefined {
  try {
    return new TextDecoder().decode(fromBase64(data.slice(data.indexOf(";") + 1)));
  } catch {
    return undefined;
  }
}
