/**
 * Keeps an unsaved edit in localStorage, where a reload and other tabs find it.
 *
 * A record can have half a megabyte, so it is written after a pause in typing, and at once when the
 * page is left. Until it has been written the app doesn't update, and the browser asks before it
 * closes the tab.
 */

import { signal } from "@preact/signals";
import { followOtherTabs, load, save } from "../../../platform/storage/local";
import { beginWork } from "../../../platform/unfinished";
import { type StoredEdit, unstoredEdits } from "./stored-edit";

const PAUSE_MS = 300;

/** Stores one file's edit, until `abort`. */
export class EditKeeper {
  /** The browser has refused to store the edit. */
  readonly failed = signal(false);
  /** What storage held when this tab last looked, as JSON. */
  #known?: string;
  #timer?: ReturnType<typeof setTimeout>;
  /** Set while this tab has a change that is not stored. */
  #endWork?: () => void;

  constructor(
    private readonly key: string,
    /** The edit as it is now, or undefined if nothing is unsaved. */
    private readonly current: () => StoredEdit | undefined,
    /** Another tab has changed the edit, or has saved or discarded it. */
    private readonly onChanged: (stored: StoredEdit | undefined) => void,
    abort: AbortSignal,
  ) {
    const on = (type: string, listener: (event: Event) => void): void =>
      addEventListener(type, listener, { signal: abort });
    // A tab that slept may have missed a change.
    for (const type of ["visibilitychange", "pagehide", "blur", "focus"])
      on(type, () => this.sync());
    on("beforeunload", (event) => {
      this.sync();
      if (this.failed.peek()) event.preventDefault();
    });
    const stopFollowing = followOtherTabs(key, () => this.#endWork ?? this.sync());
    abort.addEventListener("abort", stopFollowing);
  }

  /** Call after each change to the edit. */
  storeSoon(): void {
    this.#endWork ??= beginWork();
    this.#timer ??= setTimeout(() => this.sync(), PAUSE_MS);
  }

  /** Writes this tab's change now, or if it has none, takes up another tab's. */
  sync(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#endWork) return this.#read();
    const edit = this.current();
    const isStored = save(this.key, edit) || !edit;
    this.failed.value = !isStored;
    const others = unstoredEdits.peek().filter((key) => key !== this.key);
    unstoredEdits.value = isStored ? others : [...others, this.key];
    if (!isStored) return;
    this.#known = JSON.stringify(edit);
    this.#endWork();
    this.#endWork = undefined;
  }

  #read(): void {
    const stored = load<StoredEdit | undefined>(this.key, undefined);
    const text = JSON.stringify(stored);
    if (text === this.#known) return;
    this.#known = text;
    this.onChanged(stored);
  }
}
