/** The reader's stack of pages. Each is an entry in the browser's history, for the back gesture. */

import { computed, signal } from "@preact/signals";
import type { Position } from "../../model/paths/position";
import type { ChangedFile, Comparison, Doubt, Match } from "../../protocol/messages";
import type { Anchor } from "./changes/layout";
import type { Reading } from "./file/file-text";
import type { OpenFile } from "./file/open-file";

/** How a file is being looked at. */
export interface FileView {
  reading?: Reading;
  following?: boolean;
  showSource?: boolean;
  /** The line at the top of the source. */
  topLine?: number;
  /** The class of the element that scrolls in any other viewer, and how far it has. */
  scrolled?: { name: string; top: number };
}

/** A page that shows a file. */
export interface FilePageEntry {
  kind: "file";
  path: string;
  position?: Position;
  /** The section of a document to open at. */
  anchor?: string;
  view?: FileView;
  /** The file, if it began to load before the page was drawn. The page takes it from here. */
  prefetched?: OpenFile;
}

/** A page on which a file is edited. `path` is absolute. */
export interface EditPageEntry {
  kind: "edit";
  path: string;
  /** The line to put the cursor on. */
  line?: number;
  /** The encoding in which the user was reading the file, if they chose one. */
  charset?: string;
}

/** The page that compares. Without fields, it shows the working tree of the session's repository. */
export interface ChangesPageEntry {
  kind: "changes";
  root?: string;
  comparison?: Comparison;
  /** The place at the top of the view. */
  anchor?: Anchor;
}

/** A page that shows a web server of the machine. `url` is on loopback. */
export interface PreviewPageEntry {
  kind: "preview";
  url: string;
}

/** What a page of the reader shows. OpenPages.tsx has the component for each kind. */
export type Page =
  | FilePageEntry
  | EditPageEntry
  | ChangesPageEntry
  | PreviewPageEntry
  | { kind: "directory"; path: string }
  | { kind: "choice"; name: string; matches: Match[]; position?: Position; doubt?: Doubt }
  | { kind: "link"; url: string }
  | { kind: "diff"; root: string; file: ChangedFile }
  | { kind: "files" };

interface HistoryEntry {
  /** `pages` is JSON, from which they are opened again after a reload. */
  reader?: { stack: string; depth: number; pages?: string; lengths?: number[] };
}

/** Safari allows a page about three changes to its history a second. */
const SAVE_MS = 400;
/** A browser may keep no more entries than this. */
const MAX_HISTORY = 50;

const currentEntry = (): HistoryEntry["reader"] => (history.state as HistoryEntry | null)?.reader;

/** The page for a file or directory that was found. */
export function pageOf({ path, kind }: Match, position?: Position): Page & { path: string } {
  return kind === "dir" ? { kind: "directory", path } : { kind: "file", path, position };
}

/** The page for what `name` was found to mean: the one match that is beyond doubt, or a choice. */
export function pageFor(name: string, matches: Match[], position?: Position, doubt?: Doubt): Page {
  const [only, other] = matches;
  return only && !other && !doubt
    ? pageOf(only, position)
    : { kind: "choice", name, matches, position, doubt };
}

/** Follows the browser's history until `abort`. */
export class PageStack {
  /** Tells this stack's history entries from those that an earlier stack left. */
  readonly #id = currentEntry()?.stack ?? crypto.randomUUID();
  /** Pages past the depth are kept for the browser's Forward. */
  readonly #state = signal({ pages: [] as Page[], depth: 0 });
  /** The open pages, the top one last. */
  readonly open = computed(() => this.#state.value.pages.slice(0, this.#state.value.depth));
  /** For each page, the length of the history when it was opened, and so where its entry is. */
  #lengths = currentEntry()?.lengths ?? [];
  #hasFrames = false;
  #saving?: ReturnType<typeof setTimeout>;

  constructor(abort: AbortSignal) {
    const pages = JSON.parse(currentEntry()?.pages ?? "[]") as Page[];
    this.#state.value = { pages, depth: pages.length };
    abort.addEventListener("abort", () => clearTimeout(this.#saving));
    addEventListener("popstate", () => this.#followHistory(), { signal: abort });
  }

  /** Opens a page on top of the others. */
  push(page: Page): void {
    const pages = [...this.open.peek(), page];
    history.pushState(this.#entryOf(pages), "");
    this.#lengths[pages.length - 1] = history.length;
    this.#state.value = { pages, depth: pages.length };
  }

  /** Call when a page shows a frame, whose own pages become entries of the browser's history too. */
  expectFrames(): void {
    this.#hasFrames = true;
    this.save();
  }

  /** Call after changing an open page, so that a reload finds it as it is now. */
  save(): void {
    this.#saving ??= setTimeout(() => {
      this.#saving = undefined;
      const [entry, pages] = [currentEntry(), this.open.peek()];
      if (entry?.stack !== this.#id || entry.depth !== pages.length) return;
      history.replaceState({ ...history.state, ...this.#entryOf(pages) }, "");
    }, SAVE_MS);
  }

  /** Closes the top page, as the browser's Back does. */
  back(): void {
    const depth = this.open.peek().length;
    if (depth > 0 && !this.#leaveFrames(depth - 1)) history.back();
  }

  /** Closes all pages. */
  close(): void {
    const depth = this.open.peek().length;
    if (depth > 0 && this.#leaveFrames(0)) return;
    // A browser keeps only its last 50 entries, and ignores a longer jump.
    if (depth >= history.length) this.#state.value = { pages: [], depth: 0 };
    else if (depth > 0) history.go(-depth);
  }

  /** Goes back to `depth` open pages, past whatever frames have added. False if there were none. */
  #leaveFrames(depth: number): boolean {
    const length = this.#lengths[depth];
    if (!this.#hasFrames || length === undefined) return false;
    // Nothing tells which entry is the current one, but a new one is the last.
    history.pushState(history.state, "");
    if (history.length < MAX_HISTORY) history.go(length - history.length - 1);
    else {
      // Entries may have been dropped, so the distance is unknown.
      history.replaceState(this.#entryOf(this.open.peek().slice(0, depth)), "");
      this.#followHistory();
    }
    return true;
  }

  #followHistory(): void {
    const entry = currentEntry();
    const { depth = 0, pages: stored = "[]" } = entry?.stack === this.#id ? entry : {};
    // After a reload, Forward leads to pages that only the entry knows.
    const known = this.#state.peek().pages;
    const pages = [...known, ...(JSON.parse(stored) as Page[]).slice(known.length)];
    this.#state.value = { pages, depth };
  }

  #entryOf(pages: Page[]): HistoryEntry {
    const stored = JSON.stringify(pages.map((page) => ({ ...page, prefetched: undefined })));
    return {
      reader: { stack: this.#id, depth: pages.length, pages: stored, lengths: this.#lengths },
    };
  }
}
