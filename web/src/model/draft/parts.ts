/** Where an uploaded file's path goes in a message, and how the message is pasted. Needs no DOM. */

import * as limits from "../../protocol/generated/limits";

const SHELL = /^-?(?:(?:ba|da|z|k|mk|fi|c|tc|a|pw|xon|elvi)?sh|nu)$/;
const PICTURE_NAME = String.raw`/inbox/[^\s/']+\.(?:png|jpe?g|gif|webp|heic|avif)`;
/** The path of an uploaded picture, as `withPath` writes it. */
const PICTURE = String.raw`(?:/\S*${PICTURE_NAME}|'/(?:[^'\n]|'\\'')*?${PICTURE_NAME}')(?=\s|$)`;
const PICTURES = new RegExp(String.raw`(?<=^|\s)(${PICTURE})`, "i");
const LEADING_PICTURES = new RegExp(String.raw`^(?:${PICTURE}\s?)*`, "i");

/** A path is a command's last argument. For an agent, a picture comes before its caption. */
export function withPath(text: string, path: string, foreground: string): string {
  // The daemon's names are plain, but its state directory can hold a space, as on macOS.
  const word = /^[\p{L}\p{N}\p{M}/._-]+$/u.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  const leads = PICTURES.test(word) && !SHELL.test(foreground);
  const before = leads ? (LEADING_PICTURES.exec(text)?.[0] ?? "") : text;
  return `${before}${/\S$/.test(before) ? " " : ""}${word} ${text.slice(before.length)}`;
}

/** An agent takes a paste as a picture only if it holds nothing but the path. */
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
