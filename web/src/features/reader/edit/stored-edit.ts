/** Unsaved edits as the browser stores them, and what other pages need to know of edits. */

import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { followOtherTabs, keysUnder, machineKey } from "../../../platform/storage/local";
import type { Content } from "./encoding";
import { spliceBetween } from "./splice";

/** A text, as what differs from another. */
export interface Difference {
  offset: number;
  remove: number;
  insert: string;
}

/** An unsaved edit. It has the whole file, so that it can be opened offline and combined later. */
export interface StoredEdit {
  base: Content;
  edited: Difference;
  /** The text of a save whose outcome is not known. */
  sent?: Difference;
}

/** The last file that this tab has saved. A page that shows it should read it again. */
export const lastSaved = signal<{ machineId: string; path: string } | undefined>(undefined);
/** The keys of the edits that only this tab has. It is set after each write to storage. */
export const unstoredEdits = signal<string[]>([]);

/**
 * The storage key of a file's edit. It isn't named as a draft is: it holds the machine's data, which
 * a revoked device must lose.
 */
export const editKey = (machineId: string, path: string): string =>
  machineKey(machineId, `edit.${path}`);

/** The paths of the machine's files that have an unsaved edit. This reads a signal. */
export function editedPaths(machineId: string): string[] {
  const start = editKey(machineId, "");
  const unstored = unstoredEdits.value.filter((key) => key.startsWith(start));
  const paths = [...keysUnder(start), ...unstored.map((key) => key.slice(start.length))];
  return [...new Set(paths)].sort();
}

/** Whether the browser holds an unsaved edit of the file. */
export function useHasEdit(machineId: string, path: string): boolean {
  const key = editKey(machineId, path);
  const [, redraw] = useState({});
  useEffect(() => followOtherTabs(key, () => redraw({})), [key]);
  return editedPaths(machineId).includes(path);
}

/** What `applied` turns `base` into `text` with. */
export function differenceOf(base: string, text: string): Difference {
  const { offset, remove, end } = spliceBetween(base, text);
  return { offset, remove, insert: text.slice(offset, end) };
}

/** The inverse of `differenceOf`. */
export const applied = (base: string, { offset, remove, insert }: Difference): string =>
  base.slice(0, offset) + insert + base.slice(offset + remove);
