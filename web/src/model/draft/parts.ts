/** Where an uploaded file's path goes in a message, and how a message is split into pastes. */

import * as limits from "../../protocol/generated/limits";

const SHELL = /^-?(?:(?:ba|da|z|k|mk|fi|c|tc|a|pw|xon|elvi)?sh|nu)$/;
/** Programs that are often just a way to a shell. */
const SHELL_HOST = /^(?:ssh|mosh.*|tmux.*|screen|zellij|sudo|su|doas|docker|podman|kubectl|)$/;
const AGENT = /^(?:claude|codex|gemini|opencode|aider)$/;
const PICTURE_NAME = String.raw`/inbox/[^\s/']+\.(?:png|jpe?g|gif|webp|heic|avif)`;
/** The path of an uploaded picture, as `withPath` writes it. */
const PICTURE = String.raw`(?:/\S*${PICTURE_NAME}|'/(?:[^'\n]|'\\'')*?${PICTURE_NAME}')(?=\s|$)`;
const PICTURES = new RegExp(String.raw`(?<=^|\s)(${PICTURE})`, "i");
const LEADING_PICTURES = new RegExp(String.raw`^(?:${PICTURE}\s?)*`, "i");

/** Whether what is typed surely goes to an agent. `hasAgent` says that the daemon has found one. */
export const reachesAgent = (foreground: string, hasAgent: boolean): boolean =>
  AGENT.test(foreground) || (hasAgent && !SHELL.test(foreground) && !SHELL_HOST.test(foreground));

/**
 * Adds `path` to `text`. It goes last, as a command's argument would, except that a picture for an
 * agent goes before its caption. If `text` has the path `replaced`, it goes there instead.
 */
export function withPath(
  text: string,
  path: string,
  foreground: string,
  replaced?: string,
): string {
  const word = wordOf(path);
  if (replaced && hasPath(text, replaced)) return text.split(wordOf(replaced)).join(word);
  const leads = PICTURES.test(word) && !SHELL.test(foreground);
  const before = leads ? (LEADING_PICTURES.exec(text)?.[0] ?? "") : text;
  return `${before}${/\S$/.test(before) ? " " : ""}${word} ${text.slice(before.length)}`;
}

/** Whether `text` has `path`, as `withPath` writes it. */
export const hasPath = (text: string, path: string): boolean => text.includes(wordOf(path));

/**
 * Splits `text` into the parts that are pasted one after another. Each picture's path is a part,
 * since an agent attaches a picture only if the paste holds nothing else.
 */
export function partsOf(text: string, foreground: string): string[] {
  if (SHELL.test(foreground) || !PICTURES.test(text)) return [text];
  const parts: string[] = [];
  for (const piece of text.trim().split(PICTURES)) {
    // Blanks alone would never be seen on the screen, so they go with the path before them.
    if (piece.trim() && parts.length < limits.SEND_PARTS) parts.push(piece);
    else if (piece) parts.push(`${parts.pop() ?? ""}${piece}`);
  }
  return parts;
}

/** The daemon's names are plain, but its state directory can hold a space, as on macOS. */
const wordOf = (path: string): string =>
  /^[\p{L}\p{N}\p{M}/._-]+$/u.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
