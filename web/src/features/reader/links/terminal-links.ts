/** Makes the paths and links in one terminal visible, and opens the one that is tapped. */

import type { Terminal } from "@xterm/xterm";
import * as limits from "../../../protocol/generated/limits";
import { loopbackUrl } from "../../../protocol/loopback";
import { toast, toastError } from "../../../ui/toast";
import { type ResolvedPath, resolveCandidates } from "../../../model/paths/resolve";
import { fragmentPosition } from "../../../model/paths/position";
import { type Candidate, findCandidatesAt } from "../../../model/paths/candidates";
import { type TextPoint, type RowRange, covers } from "../../../model/paths/rows";
import { EXTENSION } from "../../../model/paths/spans";
import { parseFileUrl } from "../../../model/paths/variants";
import type { FileScope } from "../../../client/files/requests";
import type { NamesLocated } from "../../../protocol/messages";
import type { Cell } from "../../../ui/terminal/cells";
import { hyperlinkAt } from "../../../ui/terminal/hyperlinks";
import { type Page, pageFor } from "../page-stack";
import { PathScanner } from "./path-scanner";
import { type RowExcerpt, TerminalText, type TextSource } from "./terminal-text";
import { Underlines, stillShown } from "./underlines";
import { LookupCache } from "./lookup-cache";

/** What `TerminalLinks` needs of the reader. */
export interface LinkObserver {
  open(page: Page): void;
  /** These paths are in view, and exist. */
  onResolved(resolved: ResolvedPath[]): void;
  shorten: (path: string) => string;
}

/** A tap whose lookup takes longer than this opens nothing: the user has moved on. */
const TAP_TIMEOUT_MS = 10_000;
/** A lookup that takes this long is announced. */
const SLOW_MS = 600;

/** The paths and links of one terminal. */
export class TerminalLinks {
  readonly text: TerminalText;
  readonly lookups: LookupCache;
  readonly #scanner: PathScanner;
  readonly #life = new AbortController();
  /** The latest tap, while it is being looked up. */
  #pendingTap?: { expiresAt: number };

  constructor(
    terminal: Terminal,
    scope: FileScope,
    private readonly observer: LinkObserver,
    source?: TextSource,
    knowsOrigins = (): boolean | undefined => false,
  ) {
    const { signal } = this.#life;
    const text = (this.text = new TerminalText(terminal, source));
    const underlines = new Underlines(text);
    this.lookups = new LookupCache(text, scope, knowsOrigins, signal);
    const scanner = new PathScanner(
      text,
      this.lookups,
      (scan) => {
        underlines.draw(scan);
        observer.onResolved(this.lookups.withoutMissing(scan.excerpt.firstRowId, scan.resolved));
      },
      signal,
    );
    this.#scanner = scanner;

    // Clicks come through `tap`; without a handler, xterm.js would open the link a second time.
    terminal.options.linkHandler = { activate() {}, allowNonHttpProtocols: true };
    let { cols } = terminal;
    const listeners = [
      terminal.onRender(() => {
        underlines.draw(scanner.latest);
        scanner.scanSoon();
      }),
      terminal.buffer.onBufferChange(({ type }) => type === "alternate" && text.enterAlternate()),
      terminal.onResize((size) => {
        if (size.cols !== cols) text.renumber();
        cols = size.cols;
      }),
    ];
    signal.addEventListener("abort", () => {
      for (const listener of listeners) listener.dispose();
      underlines.remove();
    });
    scanner.scanSoon();
  }

  /** Whether a tap is being looked up, and may still open something. */
  get tapPending(): boolean {
    return Date.now() <= (this.#pendingTap?.expiresAt ?? 0);
  }

  /**
   * Opens what is at a cell. Returns whether the tap was on a path or a link, and so is not meant
   * for the keyboard or the program.
   */
  tap(cell: Cell): boolean {
    this.#pendingTap = undefined;
    const link = hyperlinkAt(this.text.terminal, cell);
    if (link) {
      this.#openLink(link);
      return true;
    }

    const point = this.text.pointOf(cell);
    const { found, settled } = this.#underlinedAt(point);
    const scanned = this.#scanner.latest?.excerpt;
    if (found && scanned && settled && !this.#mayBeStale) {
      this.#openPath(scanned.firstRowId, found);
      return true;
    }

    const excerpt = this.text.excerpt(cell.row, cell.row);
    const inExcerpt = { ...point, row: point.row - excerpt.top };
    const { candidates, urls } = findCandidatesAt(excerpt.rows, this.text.terminal.cols, inExcerpt);
    if (urls[0]) {
      const { url } = urls[0];
      if (loopbackUrl(url)) this.observer.open({ kind: "preview", url });
      else open(url, "_blank", "noopener,noreferrer");
      return true;
    }
    // Any word may be a file. But where the user types, a tap is meant for the keyboard.
    const { baseY, cursorY } = this.text.terminal.buffer.active;
    const named = cell.row === baseY + cursorY ? undefined : candidates.find(isPlainlyAPath);
    const expected = found?.candidate ?? named;
    this.#lookUpTap(excerpt, candidates.slice(0, limits.PATHS_PER_REQUEST), expected?.name).catch(
      (error: unknown) => expected && !this.#life.signal.aborted && toastError(error),
    );
    return expected !== undefined;
  }

  dispose(): void {
    this.#life.abort();
  }

  /** A full-screen program can put the same name in the same cell from another directory. */
  get #mayBeStale(): boolean {
    return this.text.terminal.buffer.active.type === "alternate" && !!this.lookups.knowsOrigins();
  }

  /** The underlined path at a point. It is `settled` if no pending candidate could replace it. */
  #underlinedAt(point: TextPoint): { found?: ResolvedPath; settled?: boolean } {
    const scan = this.#scanner.latest;
    if (!scan) return {};
    const tapped = ({ ranges }: { ranges: RowRange[] }): boolean =>
      covers(stillShown(this.text, scan, ranges) ?? [], point);
    const found = scan.resolved.find(({ candidate }) => tapped(candidate));
    return { found, settled: found && !scan.pending.some(tapped) };
  }

  /**
   * Asks the daemon again even if a path was missing before: it may have been written since. With a
   * `name`, the user is told when nothing is found.
   */
  async #lookUpTap(excerpt: RowExcerpt, candidates: Candidate[], name?: string): Promise<void> {
    const tap = (this.#pendingTap = { expiresAt: Date.now() + TAP_TIMEOUT_MS });
    const { firstRowId } = excerpt;
    let wanted = false;
    const slow = setTimeout(() => name && toast(`Looking for ${name}…`), SLOW_MS);
    let looked: NamesLocated | undefined;
    let searched = false;
    const [found] = await resolveCandidates(
      candidates,
      async (asked, search) => {
        const known = (candidate: Candidate) =>
          this.lookups.get(firstRowId, candidate, search)?.matches;
        const missing = asked.filter((it) => this.#mayBeStale || !known(it)?.length);
        if (missing.length > 0) looked = await this.lookups.lookUp(excerpt, missing, search);
        searched = search;
        return asked.map((candidate) => known(candidate) ?? []);
      },
      (candidate) => this.lookups.needsSearch(firstRowId, candidate),
    ).finally(() => {
      clearTimeout(slow);
      if (tap !== this.#pendingTap) return;
      wanted = this.tapPending;
      this.#pendingTap = undefined;
    });
    this.#scanner.scanSoon();
    if (!wanted) return;
    if (found) this.#openPath(firstRowId, found);
    else if (name && looked) {
      const tried = looked.tried.map(this.observer.shorten);
      toast(describeMiss(name, { ...looked, tried }, searched));
    }
  }

  #openPath(firstRowId: number, found: ResolvedPath): void {
    const { name, position } = found.candidate;
    const doubt = this.lookups.doubtOf(firstRowId, found);
    this.observer.open(pageFor(name, found.matches, position, doubt));
  }

  #openLink(url: string): void {
    const file = parseFileUrl(url);
    if (file) {
      this.observer.open({
        kind: "file",
        path: file.path,
        position: fragmentPosition(file.fragment),
      });
    } else if (loopbackUrl(url)) {
      this.observer.open({ kind: "preview", url });
    } else if (/^https?:\/\//i.test(url) && URL.canParse(url)) {
      // A program can give a link any label, so the real address is shown first.
      this.observer.open({ kind: "link", url });
    } else {
      toast(`Only web and file links open here. This one leads to ${url.slice(0, 200)}`);
    }
  }
}

function isPlainlyAPath({ name, penalty, position }: Candidate): boolean {
  if (penalty > 2 || /\s/.test(name)) return false;
  if (/^(?:~|\.\.?)\/|^\/.+\//.test(name) || /^[\w-]{2,}\.[a-z]{1,4}$/.test(name)) return true;
  return EXTENSION.test(name) && (name.includes("/") || position !== undefined);
}

function describeMiss(name: string, { tried, complete }: NamesLocated, searched: boolean): string {
  if (/^[/~]/.test(name)) return `There is no ${name}`;
  const search = complete
    ? ", and searched the project"
    : "; a search of the project ran out of time";
  return `No file ${name}. Looked in ${tried.slice(0, 3).join(", ")}${searched ? search : ""}.`;
}
