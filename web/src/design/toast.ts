/** One short notice at a time, with at most one thing to do about it. */

import { signal } from "@preact/signals";
import { messageOf } from "../protocol/errors";

export interface Toast {
  text: string;
  action?: { label: string; run(): void };
}

const SHOWN_MS = { plain: 4000, withAction: 12_000 };

export const currentToast = signal<Toast | undefined>(undefined);
let timer: ReturnType<typeof setTimeout>;

export function toast(text: string, action?: Toast["action"]): void {
  currentToast.value = { text, action };
  clearTimeout(timer);
  timer = setTimeout(dismissToast, action ? SHOWN_MS.withAction : SHOWN_MS.plain);
}

export function toastError(error: unknown): void {
  toast(messageOf(error));
}

export function dismissToast(): void {
  currentToast.value = undefined;
}

/** Browsers allow this only from a tap or a key. */
export function copyText(text: string): void {
  navigator.clipboard.writeText(text).then(
    () => toast("Copied"),
    () => toast("The browser did not allow copying."),
  );
}
