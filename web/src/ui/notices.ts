/** Warnings that stay above every page until they are acknowledged, unlike a toast. */

import { signal } from "@preact/signals";
import type { Toast } from "./toast";

/** One such warning. */
export interface Notice extends Toast {
  /** A notice replaces an earlier one with the same key. */
  key: string;
  onAcknowledged?: () => void;
}

/** The notices that are shown, oldest first. */
export const notices = signal<Notice[]>([]);

/** Adds the notice, or updates the one with its key. */
export function showNotice(notice: Notice): void {
  const shown = notices.peek();
  const index = shown.findIndex(({ key }) => key === notice.key);
  notices.value = index < 0 ? [...shown, notice] : shown.with(index, notice);
}

/** Removes a notice that no longer applies. */
export function withdrawNotice(key: string): void {
  const rest = notices.peek().filter((notice) => notice.key !== key);
  if (rest.length < notices.peek().length) notices.value = rest;
}

/** Removes a notice because the user pressed OK. */
export function acknowledge(notice: Notice): void {
  withdrawNotice(notice.key);
  notice.onAcknowledged?.();
}

/** Shows `wanted`, and withdraws every other notice whose key begins with `prefix`. */
export function showOnlyNotices(prefix: string, wanted: Notice[]): void {
  for (const notice of wanted) showNotice(notice);
  for (const { key } of notices.peek()) {
    if (key.startsWith(prefix) && !wanted.some((notice) => notice.key === key)) withdrawNotice(key);
  }
}
