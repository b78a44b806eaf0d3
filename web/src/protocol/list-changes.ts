/** Applies the daemon's changes to a list or a preview, as `spec/lists.md` describes. */

import type { ListChanges, PreviewLines } from "./messages";

/** The list that `changes` make of `old`. An entry that hasn't changed stays the same object. */
export function applyListChanges<Entry extends { id: string }>(
  old: readonly Entry[],
  { changed, order }: ListChanges,
): Entry[] {
  const entries = new Map(old.map((entry) => [entry.id, entry]));
  for (const change of changed) {
    const fields = Object.entries({ ...entries.get(change.id), ...change });
    entries.set(change.id, Object.fromEntries(fields.filter(([, it]) => it !== null)) as Entry);
  }
  return (order ?? old.map(({ id }) => id)).flatMap((id) => entries.get(id) ?? []);
}

/** The preview that `lines` make of `old`. */
export function applyPreviewChange(old: readonly string[], lines: PreviewLines[]): string[] {
  return lines.flatMap((part) => (typeof part === "string" ? part : old.slice(...part)));
}
