/** What a person has chosen for this browser. */

import { type Signal, signal } from "@preact/signals";
import { load, save } from "./local";

/** A finger is the main pointer, so there is probably no keyboard. */
export const touchFirst = matchMedia("(pointer: coarse)").matches;

const TEXT_SIZE = { least: 8, most: 28 };

export const textSize = preference("textSize", touchFirst ? 13 : 14);
export const screenReader = preference("screenReader", false);
export const readerTextSize = preference("readerTextSize", 13);
export const readerWrap = preference("readerWrap", true);
export const predictEcho = preference("predictEcho", true);
export const installHintDismissed = preference("installHintDismissed", false);

export function setTextSize(pixels: number): void {
  textSize.value = Math.round(Math.min(TEXT_SIZE.most, Math.max(TEXT_SIZE.least, pixels)));
}

export function preference<T>(key: string, initial: T): Signal<T> {
  const value = signal(load(key, initial));
  value.subscribe((chosen) => save(key, chosen === initial ? undefined : chosen));
  return value;
}
