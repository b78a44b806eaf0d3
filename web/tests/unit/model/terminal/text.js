/** Random session text, and terminals that hold it. */

import xterm from "@xterm/headless";
import fc from "fast-check";
import { useHolderWidths } from "../../../../src/ui/terminal/widths";

/** Lines of narrow, wide and combined characters, without spaces at their ends. */
export const randomLines = fc.array(
  fc
    .array(fc.constantFrom("a", "B", "b", " ", "日", "😀", "e\u0301"), { maxLength: 30 })
    .map((characters) => characters.join("").trimEnd()),
  { minLength: 1, maxLength: 12 },
);

export const widthOf = (text) => text.replace(/\u0301/g, "").replace(/日|😀/gu, "xx").length;

export function newTerminal(size) {
  const terminal = new xterm.Terminal({ ...size, scrollback: 100_000, allowProposedApi: true });
  useHolderWidths(terminal);
  return terminal;
}

export async function terminalWith(lines, cols) {
  const terminal = newTerminal({ cols, rows: 3 });
  await new Promise((written) => terminal.write(lines.join("\r\n"), written));
  return terminal;
}
