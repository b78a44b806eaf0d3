/** A terminal emulator, and how much of a session's output it holds. */

import type { Terminal } from "@xterm/xterm";
import { type Bytes, fromBase64 } from "../../protocol/bytes";
import type { Size } from "../../protocol/messages";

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

/** Wraps an xterm.js terminal, which may be a headless one. */
export class Screen {
  /** The output offset that the screen has reached. Undefined if it needs a snapshot to go on. */
  seq?: number;
  /** Lines of history that the last snapshot left out. */
  omitted = 0;
  /** The width has changed since that snapshot. xterm.js rewraps a little unlike the holder. */
  rewrapped = false;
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
  }

  /** How far above the end of the output the view is, in lines. */
  get linesBack(): number {
    const { baseY, viewportY } = this.terminal.buffer.active;
    return baseY - viewportY;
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
    return this.omitted > 0 || this.rewrapped;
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
    this.rewrapped ||= cols !== this.terminal.cols;
    this.terminal.resize(cols, rows);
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
