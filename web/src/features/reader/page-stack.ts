/** The reader's stack of pages. Each is an entry in the browser's history, for the back gesture. */

import { computed, signal } from "@preact/signals";
import type { Match } from "../../model/paths/resolve";
import type { Position } from "../../model/paths/position";
import type { ChangedFile } from "../../client/files/messages";

export type Page =
  | { kind: "file"; path: string; position?: Position }
  | { kind: "directory"; path: string }
  | { kind: "choice"; name: string; matches: Match[]; position?: Position }
  | { kind: "link"; url: string }
  | { kind: "diff"; root: string; file: ChangedFile }
  | { kind: "files" };

interface Entry {
  reader?: { stack: string; depth: number };
}

export function pageOf({ path, kind }: Match, position?: Position): Page & { path: string } {
  return kind === "dir" ? { kind: "directory", path } : { kind: "file", path, position };
}

export class PageStack {
  /** Entries that an earlier stack left in the history are not this one's. */
  readonly #name = crypto.randomUUID();
  /** Pages past the depth are kept for the browser's Forward. */
  readonly #state = signal({ pages: [] as Page[], depth: 0 });
  readonly open = computed(() => this.#state.value.pages.slice(0, this.#state.value.depth));

  constructor(abort: AbortSignal) {
    addEventListener("popstate", () => this.#follow(), { signal: abort });
  }

  push(page: Page): void {
    const pages = [...this.open.peek(), page];
    const entry: Entry = { reader: { stack: this.#name, depth: pages.length } };
    history.pushState(entry, "");
    this.#state.value = { pages, depth: pages.length };
  }

  back(): void {
    if (this.open.peek().length > 0) history.back();
  }

  close(): void {
    const depth = this.open.peek().length;
    // A browser keeps only its last 50 entries, and ignores a longer jump.
    if (depth >= history.length) this.#state.value = { pages: [], depth: 0 };
    else if (depth > 0) history.go(-depth);
  }

  #follow(): void {
    const entry = (history.state as Entry | null)?.reader;
    const depth = entry?.stack === this.#name ? entry.depth : 0;
    this.#state.value = { ...this.#state.peek(), depth };
  }
}
