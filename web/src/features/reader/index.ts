/** The reader of one session. Only path finding loads with it; the viewers come when needed. */

import { computed, signal } from "@preact/signals";
import type { Terminal } from "@xterm/xterm";
import type { Machine } from "../../client/machine";
import { dismissToast } from "../../ui/toast";
import { shortPath } from "../../model/describe";
import type { Hit } from "../../model/paths/resolve";
import type { Source } from "../../client/files/requests";
import { type Page, PageStack } from "./page-stack";
import { preloadViewers, viewers } from "./ReaderPane";
import { MAX_NAMED, type Named, filesOf } from "./links/recent-files";
import { Taps } from "./links/terminal-links";

export { ReaderPane } from "./ReaderPane";

/** As in pane.css. */
const roomBeside = matchMedia("(min-width: 900px) and (min-height: 480.1px)");
const beside = signal(roomBeside.matches);
roomBeside.addEventListener("change", () => (beside.value = roomBeside.matches));

export class Reader {
  readonly #life = new AbortController();
  readonly pages = new PageStack(this.#life.signal);
  /** The files that were in view, the latest last. A full-screen program leaves no history. */
  readonly seen: Named = new Map();
  /** Of the terminal that is shown. More history comes in another one. */
  readonly taps = signal<Taps | undefined>(undefined);
  fetchHistory = (): void => {};
  readonly covering = computed(() => !beside.value && this.pages.open.value.length > 0);
  readonly source: Source;
  /** What the session was waiting with when a page was last opened. */
  #knownWait?: string;

  constructor(
    readonly machine: Machine,
    sessionId: string,
  ) {
    this.source = { files: machine.files, id: sessionId };
  }

  /** Writes the home directory as `~`. */
  readonly shorten = (path: string): string => shortPath(path, this.machine.welcome.value?.home);

  /** Why the session has begun to wait since the reader was last used. */
  get news(): string | undefined {
    const wait = this.#wait();
    return wait === this.#knownWait ? undefined : wait;
  }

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
    this.#knownWait = this.#wait();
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

  #wait(): string | undefined {
    const session = this.machine.sessions.value?.find(({ id }) => id === this.source.id);
    return session?.activity === "waiting" ? (session.notice ?? "Waiting for you") : undefined;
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
