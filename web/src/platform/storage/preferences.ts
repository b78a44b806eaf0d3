/** What a person has chosen for this browser. */

import { type Signal, signal } from "@preact/signals";
import { load, save } from "./local";

/** A finger is the main pointer, so there is probably no keyboard. */
export const touchFirst = matchMedia("(pointer: coarse)").matches;

const TEXT_SIZE = { least: 8, most: 28 };

/** The terminal's font size in pixels. Change it with `setTextSize`. */
export const textSize = preference("textSize", touchFirst ? 13 : 14);
/** Whether the terminal exposes its text to a screen reader. */
export const screenReader = preference("screenReader", false);
/** The reader's font size in pixels. */
export const readerTextSize = preference("readerTextSize", 13);
/** Whether the reader wraps long lines. */
export const readerWrap = preference("readerWrap", true);
/** Whether typed characters are shown before the machine's echo arrives. */
export const predictEcho = preference("predictEcho", true);
/** Whether the user has closed the hint to install the app. */
export const installHintDismissed = preference("installHintDismissed", false);
/** The messages that one tap sends to a coding agent. */
export const quickReplies = preference("quickReplies", ["Continue", "Yes", "Run the tests"]);

/** Sets the terminal's font size, within its bounds. */
export function setTextSize(pixels: number): void {
  textSize.value = Math.round(Math.min(TEXT_SIZE.most, Math.max(TEXT_SIZE.least, pixels)));
}

/** A signal that is kept in localStorage. Only a value other than `initial` is stored. */
export function preference<T>(key: string, initial: T): Signal<T> {
  const value = signal(load(key, initial));
  value.subscribe((chosen) => save(key, chosen === initial ? undefined : chosen));
  return value;
}
