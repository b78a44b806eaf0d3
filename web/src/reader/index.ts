/** The reader of one session. Only path finding loads with it; the viewers come when needed. */

import { signal } from "@preact/signals";
import type { Terminal } from "@xterm/xterm";
import type { Machine } from "../connection/machine";
import { dismissToast } from "../design/toast";
import { shortPath } from "../home/describe";
import type { Hit } from "../paths/decide";
import type { Source } from "./files/ask";
import { type Page, PageStack } from "./pages";
import { preloadViewers, viewers } from "./ReaderPane";
import { MAX_NAMED, type Named, filesOf } from "./taps/recent";
import { Taps } from "./taps/taps";

export { ReaderPane } from "./ReaderPane";

export function createReader(machine: Machine, sessionId: string): Reader {
  const source = { files: machine.files, id: sessionId };
  return new Reader(source, (path) => shortPath(path, machine.welcome.value?.home));
}

export class Reader {
  readonly #life = new AbortController();
  readonly pages = new PageStack(this.#life.signal);
  /** The files that were in view, the latest last. A full-screen program leaves no history. */
  readonly seen: Named = new Map();
  /** Of the terminal that is shown. More history comes in another one. */
  readonly taps = signal<Taps | undefined>(undefined);
  fetchHistory = (): void => {};

  constructor(
    readonly source: Source,
    /** Writes the home directory as `~`. */
    readonly shorten: (path: string) => string,
  ) {}

  attach(terminal: Terminal, fetchHistory: () => void): Pick<Taps, "tap" | "dispose"> {
    this.fetchHistory = fetchHistory;
    this.taps.peek()?.dispose();
    const taps = new Taps(terminal, this.source, {
      open: (page) => this.open(page),
      shorten: this.shorten,
      saw: (hits) => this.#remember(hits),
    });
    return (this.taps.value = taps);
  }

  open(page: Page): void {
    dismissToast();
    if (page.kind !== "file" || !viewers) return this.pages.push(page);
    // The request leaves first, so that the page is built while the answer is on its way.
    viewers.readAhead(this, page);
    requestAnimationFrame(() => this.pages.push(page));
  }

  openFiles(): void {
    this.open({ kind: "files" });
  }

  dispose(): void {
    this.taps.peek()?.dispose();
    this.#life.abort();
  }

  #remember(hits: Hit[]): void {
    const files = filesOf(hits);
    if (files.length > 0) preloadViewers();
    for (const [path, position] of files.reverse()) {
      this.seen.delete(path);
      this.seen.set(path, position);
    }
    for (const path of [...this.seen.keys()].slice(0, -MAX_NAMED)) this.seen.delete(path);
  }
}
