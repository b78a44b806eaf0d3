/** The reader's stack of pages. Each is an entry in the browser's history, for the back gesture. */

import { computed, signal } from "@preact/signals";
import type { Position } from "../../model/paths/position";
import type { ChangedFile, Match } from "../../protocol/messages";
import type { OpenFile } from "./file/open-file";

/** A page that shows a file. */
export interface FilePageEntry {
  kind: "file";
  path: string;
  position?: Position;
  /** The file, if it began to load before the page was drawn. The page takes it from here. */
  prefetched?: OpenFile;
}

/** What a page of the reader shows. OpenPages.tsx has the component for each kind. */
export type Page =
  | FilePageEntry
  | { kind: "directory"; path: string }
  | { kind: "choice"; name: string; matches: Match[]; position?: Position }
  | { kind: "link"; url: string }
  | { kind: "diff"; root: string; file: ChangedFile }
  | { kind: "files" };

interface HistoryEntry {
  reader?: { stack: string; depth: number };
}

/** The page for a file or directory that was found. */
export function pageOf({ path, kind }: Match, position?: Position): Page & { path: string } {
  return kind === "dir" ? { kind: "directory", path } : { kind: "file", path, position };
}

/** The page for what `name` was found to mean: the one match, or a choice among several. */
export function pageFor(name: string, matches: Match[], position?: Position): Page {
  const [only, other] = matches;
  return only && !other ? pageOf(only, position) : { kind: "choice", name, matches, position };
}

/** Follows the browser's history until `abort`. */
export class PageStack {
  /** Tells this stack's history entries from those that an earlier stack left. */
  readonly #id = crypto.randomUUID();
  /** Pages past the depth are kept for the browser's Forward. */
  readonly #state = signal({ pages: [] as Page[], depth: 0 });
  /** The open pages, the top one last. */
  readonly open = computed(() => this.#state.value.pages.slice(0, this.#state.value.depth));

  constructor(abort: AbortSignal) {
    addEventListener("popstate", () => this.#followHistory(), { signal: abort });
  }

  /** Opens a page on top of the others. */
  push(page: Page): void {
    const pages = [...this.open.peek(), page];
    const entry: HistoryEntry = { reader: { stack: this.#id, depth: pages.length } };
    history.pushState(entry, "");
    this.#state.value = { pages, depth: pages.length };
  }

  /** Closes the top page, as the browser's Back does. */
  back(): void {
    if (this.open.peek().length > 0) history.back();
  }

  /** Closes all pages. */
  close(): void {
    const depth = this.open.peek().length;
    // A browser keeps only its last 50 entries, and ignores a longer jump.
    if (depth >= history.length) this.#state.value = { pages: [], depth: 0 };
    else if (depth > 0) history.go(-depth);
  }

  #followHistory(): void {
    const entry = (history.state as HistoryEntry | null)?.reader;
    const depth = entry?.stack === this.#id ? entry.depth : 0;
    this.#state.value = { ...this.#state.peek(), depth };
  }
}
