/** Warnings that stay above every page until they are acknowledged. A toast is for the rest. */

import { signal } from "@preact/signals";
import type { Toast } from "./toast";

export interface Notice extends Toast {
  /** A notice replaces an earlier one with the same key. */
  key: string;
  onAcknowledged?: () => void;
}

export const notices = signal<Notice[]>([]);

export function showNotice(notice: Notice): void {
  const shown = notices.peek();
  const place = shown.findIndex(({ key }) => key === notice.key);
  notices.value = place < 0 ? [...shown, notice] : shown.with(place, notice);
}

export function withdrawNotice(key: string): void {
  const rest = notices.peek().filter((notice) => notice.key !== key);
  if (rest.length < notices.peek().length) notices.value = rest;
}

export function acknowledge(notice: Notice): void {
  withdrawNotice(notice.key);
  notice.onAcknowledged?.();
}
