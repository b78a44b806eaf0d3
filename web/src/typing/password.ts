/** Tells from the screen whether a program is asking for a secret. */

import type { Terminal } from "@xterm/xterm";

const PROMPT = /\b(?:pass ?(?:word|phrase|code)|pin|secret|token|api key)\b.*[:›]\s*$/i;

export function asksForPassword({ buffer: { active } }: Terminal): boolean {
  let row = active.baseY + active.cursorY;
  let text = active.getLine(row)?.translateToString(false, 0, active.cursorX) ?? "";
  // On a phone, a prompt that names a key file or a host takes more than one row.
  while (text.length < 200 && active.getLine(row)?.isWrapped) {
    text = (active.getLine(--row)?.translateToString() ?? "") + text;
  }
  return PROMPT.test(text);
}
