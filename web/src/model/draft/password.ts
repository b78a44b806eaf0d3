/** Tells whether a program is asking for a secret, and whether the box still holds one. */

import type { Terminal } from "@xterm/xterm";

const PROMPT = /\b(?:pass ?(?:word|phrase|code)|pin|secret|token|api key)\b.*[:›]\s*$/i;
/** The field in GnuPG's dialog. On a narrow screen that puts the cursor in the wrong place. */
const PINENTRY_FIELD = /^\W+(?:Passphrase|PIN):? [_*]{8}/;
const QUESTION = /(?:\?|[[(]y(?:es)?\/no?[\])]:?)\s*$/i;

/** Whether the cursor is at what looks like a prompt for a password or the like. */
export function asksForPassword({ buffer: { active } }: Terminal): boolean {
  let row = active.baseY + active.cursorY;
  const rowsNear = [row - 1, row].map((near) => active.getLine(near)?.translateToString() ?? "");
  if (rowsNear.some((near) => PINENTRY_FIELD.test(near))) return true;
  let text = active.getLine(row)?.translateToString(false, 0, active.cursorX) ?? "";
  // On a phone, a prompt that names a key file or a host takes more than one row.
  while (text.length < 200 && active.getLine(row)?.isWrapped) {
    text = (active.getLine(--row)?.translateToString() ?? "") + text;
  }
  return PROMPT.test(text);
}

/** Whether a screen, of which only the rows are known, seems to wait for a password or an answer. */
export function endsInPrompt(rows: string[]): boolean {
  // A prompt that names a key file takes more than one row.
  const end = rows.slice(-3).join("");
  return PROMPT.test(end) || QUESTION.test(end) || rows.some((row) => PINENTRY_FIELD.test(row));
}

/** Whether an edit has corrected or shortened a password, and not put another text in its place. */
export function keepsPassword(before: string, after: string): boolean {
  const most = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < most && before[start] === after[start]) start++;
  while (start + end < most && before.at(-1 - end) === after.at(-1 - end)) end++;
  const unchanged = start + end;
  // One letter that is typed over a selected password can be its first or last by chance.
  return 2 * unchanged >= before.length || (unchanged === after.length && unchanged > 1);
}
