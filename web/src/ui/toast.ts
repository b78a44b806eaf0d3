/** One short notice at a time, with at most one thing to do about it. */

import { signal } from "@preact/signals";
import { messageOf } from "../protocol/errors";

export interface Toast {
  text: string;
  action?: { label: string; run(): void };
}

const SHOWN_MS = { plain: 4000, withAction: 12_000, perCharacter: 60 };

export const currentToast = signal<Toast | undefined>(undefined);
let timer: ReturnType<typeof setTimeout>;

export function toast(text: string, action?: Toast["action"]): void {
  currentToast.value = { text, action };
  clearTimeout(timer);
  const least = action ? SHOWN_MS.withAction : SHOWN_MS.plain;
  timer = setTimeout(dismissToast, Math.max(least, text.length * SHOWN_MS.perCharacter));
}

export function toastError(error: unknown): void {
  toast(messageOf(error));
}

export function dismissToast(): void {
  currentToast.value = undefined;
}

export const NOT_COPIED = "The browser did not allow copying.";

/** Resolves to whether the clipboard now holds `text`. Browsers allow this only from a tap or a key. */
export function writeClipboard(text: string): Promise<boolean> {
  return navigator.clipboard.writeText(text).then(
    () => true,
    () => false,
  );
}

export function copyText(text: string): void {
  if (!text) return toast("There is nothing to copy.");
  void writeClipboard(text).then((copied) => toast(copied ? "Copied" : NOT_COPIED));
}
