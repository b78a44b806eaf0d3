/**
 * Recognises a pager that stays on the normal screen, as `less` does for `git log`. A drag should
 * move through the pager's text there, and not through the terminal's history.
 */

import type { Terminal } from "@xterm/xterm";

/**
 * Whether the cursor stands after a prompt of `less`: a colon, or inverse text such as "(END)".
 * The cursor mode alone would not do. zsh and fish set it too, and there arrows recall commands.
 */
export function isAtPagerPrompt({ modes, buffer }: Terminal): boolean {
  const { baseY, cursorX, cursorY } = buffer.active;
  const line = buffer.active.getLine(baseY + cursorY);
  if (!modes.applicationCursorKeysMode || !line || cursorX === 0) return false;
  if (cursorX === 1 && line.translateToString().trimEnd() === ":") return true;
  for (let x = 0; x < cursorX; x++) if (!line.getCell(x)?.isInverse()) return false;
  return true;
}
