/** Short messages that go away by themselves, one at a time, and copying with such a message. */

import { signal } from "@preact/signals";
import { messageOf } from "../protocol/errors";

/** A message, with at most one button. */
export interface Toast {
  text: string;
  action?: { label: string; run(): void };
}

const SHOWN_MS = { plain: 4000, withAction: 12_000, perCharacter: 60 };

/** The toast that is shown, if any. */
export const currentToast = signal<Toast | undefined>(undefined);
let timer: ReturnType<typeof setTimeout>;

/** Shows `text` in place of the current toast, for long enough to read it. */
export function toast(text: string, action?: Toast["action"]): void {
  currentToast.value = { text, action };
  clearTimeout(timer);
  const least = action ? SHOWN_MS.withAction : SHOWN_MS.plain;
  timer = setTimeout(dismissToast, Math.max(least, text.length * SHOWN_MS.perCharacter));
}

/** Shows an error's message. */
export function toastError(error: unknown): void {
  toast(messageOf(error));
}

/** Takes the current toast away. */
export function dismissToast(): void {
  currentToast.value = undefined;
}

/** What to say when `writeClipboard` has failed. */
export const NOT_COPIED = "The browser did not allow copying.";

/** Resolves to whether the clipboard now holds `text`. Browsers allow this only from a tap or a key. */
export function writeClipboard(text: string): Promise<boolean> {
  return navigator.clipboard.writeText(text).then(
    () => true,
    () => false,
  );
}

/** Copies `text`, and says in a toast whether that worked. */
export function copyText(text: string): void {
  if (!text) return toast("There is nothing to copy.");
  void writeClipboard(text).then((copied) => toast(copied ? "Copied" : NOT_COPIED));
}
