/**
 * Gives xterm.js the character widths of the session's holder, so that both put text in the same
 * cells.
 */

import type { IUnicodeHandling, IUnicodeVersionProvider } from "@xterm/xterm";
import { WIDTH_RUNS } from "./width-table";

type Width = 0 | 1 | 2;

/** Installs those widths. Needs the terminal's `allowProposedApi` option. */
export function useHolderWidths(term: { readonly unicode: IUnicodeHandling }): void {
  term.unicode.register(provider);
  term.unicode.activeVersion = provider.version;
}

/** How many cells a character takes. */
export function characterWidth(codePoint: number): Width {
  if (codePoint >= 0x20 && codePoint < 0x7f) return 1;
  let [low, high] = [0, WIDTH_RUNS.length / 2];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if ((WIDTH_RUNS[2 * middle] ?? 0) <= codePoint) low = middle;
    else high = middle;
  }
  return WIDTH_RUNS[2 * low + 1] as Width;
}

// xterm.js packs a character's properties as `width << 1 | joinsThePrevious`.
const JOINS = 1;
const WIDTH_BITS = 0b110;

const provider: IUnicodeVersionProvider = {
  version: "transom",
  wcwidth: characterWidth,
  charProperties(codePoint, preceding) {
    const width = characterWidth(codePoint);
    // A mark joins the cell before it even across an escape sequence, such as a snapshot's last.
    return width === 0 ? (preceding & WIDTH_BITS) | JOINS : width << 1;
  },
};
