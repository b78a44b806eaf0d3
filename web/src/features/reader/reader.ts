/** The state of one session's reader: its open pages, and the paths in its terminal and conversation. */

import { computed, effect, signal, untracked } from "@preact/signals";
import type { FileScope } from "../../client/files/requests";
import { shortPath } from "../../model/describe";
import type { ResolvedPath } from "../../model/paths/resolve";
import type { SessionModel } from "../../model/session";
import type { PositionedText } from "../../model/terminal/positions";
import { type DaemonCapability, supports } from "../../protocol/capabilities";
import { DEFAULT_NOTICE } from "../../protocol/generated/constants";
import type { Cell } from "../../ui/terminal/cells";
import { dismissToast } from "../../ui/toast";
import type { OpenFile } from "./file/open-file";
import { MAX_RECENT_FILES, type RecentFiles, filesOf } from "./links/recent-files";
import { TerminalLinks } from "./links/terminal-links";
import { TextLinks } from "./links/text-links";
import { type FilePageEntry, type Page, PageStack } from "./page-stack";
import { catchLoopbackTaps } from "./preview/taps";

const wideWindow = matchMedia("(min-width: 900px) and (min-height: 480.1px)");

/** Whether the window has room for the reader beside the terminal. If not, it goes over it. */
export const fitsBeside = signal(wideWindow.matches);
wideWindow.addEventListener("change", () => (fitsBeside.value = wideWindow.matches));

/** One session's reader. `ReaderPane` draws it. */
export class Reader {
  readonly #life = new AbortController();
  readonly pages = new PageStack(this.#life.signal);
  /** Whether the reader hides the terminal. */
  readonly covering = computed(() => !fitsBeside.value && this.pages.open.value.length > 0);
  readonly scope: FileScope;
  /** The files that were in view, the latest last. A full-screen program leaves no history. */
  readonly seenFiles: RecentFiles = new Map();
  /** A file has been in view, so one may soon be opened. */
  readonly sawFile = signal(false);
  /** The paths and links of the live screen. */
  readonly links = signal<TerminalLinks | undefined>(undefined);
  /** The paths in other text about the session, such as its agent's conversation. */
  readonly textLinks: TextLinks;
  /** Starts to load a page's file. `ReaderPane` sets this once it has the code for it. */
  prefetch?: (files: FileScope["files"], page: FilePageEntry) => OpenFile;
  /** The paths and links of the page of history, while one is shown. */
  #pageLinks?: TerminalLinks;
  /** Why the session was waiting when a page was last opened, which the user has thus seen. */
  #seenWaitReason?: string;

  constructor(readonly session: SessionModel) {
    this.scope = { files: session.machine.files, id: session.id };
    this.textLinks = new TextLinks(
      this.scope,
      { open: (page) => this.open(page), onResolved: (paths) => this.#remember(paths) },
      this.#life.signal,
    );
  }

  /** Writes the home directory as `~`. */
  readonly shorten = (path: string): string =>
    shortPath(path, this.session.machine.welcome.value?.home);

  /** Whether the machine's daemon has a capability. Undefined until it has been reached. */
  supports(capability: DaemonCapability): boolean | undefined {
    return supports(this.session.machine.welcome.value, capability);
  }

  /** Why the session waits for the user, if that began after a page was last opened. */
  get newWaitReason(): string | undefined {
    const reason = this.#waitReason();
    return reason === this.#seenWaitReason ? undefined : reason;
  }

  /** Begins to follow the session. Returns what ends the reader. */
  start(): () => void {
    const { presence, notificationTap } = this.session;
    catchLoopbackTaps(({ href }) => this.open({ kind: "preview", url: href }), this.#life.signal);
    const cleanups = [
      this.covering.subscribe((covering) => (presence.covered.value = covering)),
      // A notification that offers no file is about the terminal, so the reader gets out of its way.
      notificationTap.subscribe((tap) => {
        if (!tap || tap.offer !== undefined) return;
        notificationTap.value = undefined;
        this.pages.close();
      }),
      effect(() => this.#followTerminal()),
      effect(() => this.#followHistoryPage()),
      () => this.#life.abort(),
    ];
    return () => cleanups.forEach((cleanup) => cleanup());
  }

  /** Opens the path or link at a cell of the terminal. Returns whether there was one. */
  tap(cell: Cell): boolean {
    return (this.#pageLinks ?? this.links.peek())?.tap(cell) ?? false;
  }

  /** Opens a page on top of those that are open. */
  open(page: Page): void {
    dismissToast();
    this.#seenWaitReason = this.#waitReason();
    if (page.kind !== "file" || !this.prefetch) return this.pages.push(page);
    // The request leaves first, so that the page is built while the answer is on its way.
    const prefetched = this.prefetch(this.scope.files, page);
    requestAnimationFrame(() => this.pages.push({ ...page, prefetched }));
  }

  /** Opens the page that lists and finds files. */
  openFiles(): void {
    this.open({ kind: "files" });
  }

  /** Runs again whenever the live screen's emulator is replaced. */
  #followTerminal(): (() => void) | undefined {
    const attached = this.session.terminal;
    if (!attached) return undefined;
    const links = this.#newLinks(attached.attachment.screen.value, true);
    this.links.value = links;
    attached.tapPending = () => (this.#pageLinks ?? links).tapPending;
    return () => {
      attached.tapPending = undefined;
      links.dispose();
    };
  }

  #followHistoryPage(): () => void {
    const page = this.session.terminal?.history.page.value;
    const links = (this.#pageLinks = page && this.#newLinks(page, false));
    return () => links?.dispose();
  }

  #newLinks(text: PositionedText, isLive: boolean): TerminalLinks {
    return untracked(
      () =>
        new TerminalLinks(
          text.terminal,
          this.scope,
          {
            open: (page) => this.open(page),
            shorten: this.shorten,
            onResolved: (paths) => this.#remember(paths),
          },
          { positions: () => text.positions, isLive },
          () => this.supports("names"),
        ),
    );
  }

  #waitReason(): string | undefined {
    const { info } = this.session;
    return info?.activity === "waiting" ? (info.notice ?? DEFAULT_NOTICE) : undefined;
  }

  #remember(paths: ResolvedPath[]): void {
    const { seenFiles } = this;
    for (const [key, file] of filesOf(paths).reverse()) {
      seenFiles.delete(key);
      seenFiles.set(key, file);
    }
    for (const path of [...seenFiles.keys()].slice(0, -MAX_RECENT_FILES)) seenFiles.delete(path);
    this.sawFile.value = seenFiles.size > 0;
  }
}
