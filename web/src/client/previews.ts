/** The last lines of a machine's sessions, as the daemon's events and answers give them. */

import { signal } from "@preact/signals";
import { applyPreviewChange } from "../protocol/list-changes";
import type { PreviewChange, SessionInfo } from "../protocol/messages";

/** They outlast the page that shows them, because the daemon's next change builds on each. */
export class Previews {
  /** By the session's id. */
  readonly lines = signal<Record<string, string[]>>({});

  /** Takes in `previewChanges`. */
  apply(changes: PreviewChange[]): void {
    const all = { ...this.lines.peek() };
    for (const { id, lines } of changes) all[id] = applyPreviewChange(all[id] ?? [], lines);
    this.lines.value = all;
  }

  /** Forgets those of all other sessions. */
  keepOnly(sessions: readonly SessionInfo[]): void {
    const listed = new Set(sessions.map(({ id }) => id));
    const all = Object.entries(this.lines.peek());
    const kept = all.filter(([id]) => listed.has(id));
    if (kept.length < all.length) this.lines.value = Object.fromEntries(kept);
  }
}
