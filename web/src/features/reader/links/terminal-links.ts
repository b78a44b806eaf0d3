/** Makes the paths and links in one terminal visible, and opens the one that is tapped. */

import type { Terminal } from "@xterm/xterm";
import { toast, toastError } from "../../../ui/toast";
import { type Hit, decide } from "../../../model/paths/resolve";
import { fragmentPosition } from "../../../model/paths/position";
import { type Candidate, proposeAt } from "../../../model/paths/candidates";
import { type Point, type Range, covers } from "../../../model/paths/rows";
import { EXTENSION } from "../../../model/paths/spans";
import { parseFileUrl } from "../../../model/paths/variants";
import { PATHS_PER_REQUEST, type Source, type Whereabouts } from "../../../client/files/requests";
import { type Page, pageOf } from "../page-stack";
import { Scanner } from "./path-scanner";
import { type Cell, type Extract, Screen } from "./terminal-text";
import { Underlines, stillShown } from "./underlines";
import { Verdicts } from "./lookup-cache";

export interface TapObserver {
  open(page: Page): void;
  /** These paths are in view, and exist. */
  saw(hits: Hit[]): void;
  shorten: (path: string) => string;
}

/** An answer that comes later than this is no longer what the user is waiting for. */
const PATIENCE_MS = 10_000;
const SLOW_MS = 600;

export class Taps {
  readonly screen: Screen;
  readonly verdicts: Verdicts;
  readonly #scanner: Scanner;
  readonly #life = new AbortController();
  #taps = 0;

  constructor(
    terminal: Terminal,
    source: Source,
    private readonly observer: TapObserver,
  ) {
    const { signal } = this.#life;
    const screen = (this.screen = new Screen(terminal));
    const underlines = new Underlines(screen);
    this.verdicts = new Verdicts(source, signal);
    const scanner = new Scanner(
      screen,
      this.verdicts,
      (scan) => {
        underlines.draw(scan);
        observer.saw(scan.hits);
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
        scanner.touch();
      }),
      terminal.buffer.onBufferChange(({ type }) => type === "alternate" && screen.enterAlternate()),
      terminal.onResize((size) => {
        if (size.cols !== cols) screen.renumber();
        cols = size.cols;
      }),
    ];
    signal.addEventListener("abort", () => {
      for (const listener of listeners) listener.dispose();
      underlines.remove();
    });
    scanner.touch();
  }

  /** Whether the tap was on a path or a link, and so is not for the keyboard or the program. */
  tap(cell: Cell): boolean {
    this.#taps++;
    const link = this.screen.linkAt(cell);
    if (link) {
      this.#openLink(link);
      return true;
    }

    const point = this.screen.pointOf(cell);
    const { hit, settled } = this.#underlined(point);
    if (hit && settled) {
      this.#openHit(hit);
      return true;
    }

    const extract = this.screen.extract(cell.row, cell.row);
    const inExtract = { ...point, row: point.row - extract.top };
    const { candidates, urls } = proposeAt(extract.rows, this.screen.terminal.cols, inExtract);
    if (urls[0]) {
      open(urls[0].url, "_blank", "noopener,noreferrer");
      return true;
    }
    // Any word may be a file. But where the user types, a tap is meant for the keyboard.
    const { baseY, cursorY } = this.screen.terminal.buffer.active;
    const named = cell.row === baseY + cursorY ? undefined : candidates.find(isPlainlyAPath);
    const expected = hit?.candidate ?? named;
    this.#search(extract, candidates.slice(0, PATHS_PER_REQUEST), expected?.name).catch(
      (error: unknown) => expected && !this.#life.signal.aborted && toastError(error),
    );
    return expected !== undefined;
  }

  dispose(): void {
    this.#life.abort();
  }

  #underlined(point: Point): { hit?: Hit; settled?: boolean } {
    const scan = this.#scanner.latest;
    if (!scan) return {};
    const tapped = ({ ranges }: { ranges: Range[] }): boolean =>
      covers(stillShown(this.screen, scan, ranges) ?? [], point);
    const hit = scan.hits.find(({ candidate }) => tapped(candidate));
    return { hit, settled: hit && !scan.undecided.some(tapped) };
  }

  /** Trusts no earlier miss. With a `name`, the user is told when nothing is found. */
  async #search({ serial }: Extract, candidates: Candidate[], name?: string): Promise<void> {
    const [tap, began] = [this.#taps, Date.now()];
    const slow = setTimeout(() => name && toast(`Looking for ${name}…`), SLOW_MS);
    let looked: Whereabouts | undefined;
    let searched = false;
    const [hit] = await decide(candidates, async (asked, search) => {
      const known = (candidate: Candidate) => this.verdicts.get(serial, candidate, search)?.matches;
      const missing = asked.filter((candidate) => !known(candidate)?.length);
      if (missing.length > 0) looked = await this.verdicts.ask(serial, missing, search);
      searched = search;
      return asked.map((candidate) => known(candidate) ?? []);
    }).finally(() => clearTimeout(slow));
    this.#scanner.touch();
    if (tap !== this.#taps || Date.now() - began > PATIENCE_MS) return;
    if (hit) this.#openHit(hit);
    else if (name && looked) {
      const tried = looked.tried.map(this.observer.shorten);
      toast(describeMiss(name, { ...looked, tried }, searched));
    }
  }

  #openHit({ matches, candidate: { name, position } }: Hit): void {
    const [only, other] = matches;
    this.observer.open(
      only && !other ? pageOf(only, position) : { kind: "choice", name, matches, position },
    );
  }

  #openLink(url: string): void {
    const file = parseFileUrl(url);
    if (file) {
      this.observer.open({
        kind: "file",
        path: file.path,
        position: fragmentPosition(file.fragment),
      });
    } else if (/^https?:\/\//i.test(url) && URL.canParse(url)) {
      // The label is the program's word alone, so the real address is shown first.
      this.observer.open({ kind: "link", url });
    } else {
      toast(`Only web and file links open here. This one leads to ${url.slice(0, 200)}`);
    }
  }
}

function isPlainlyAPath({ name, oddness, position }: Candidate): boolean {
  if (oddness > 2 || /\s/.test(name)) return false;
  if (/^(?:~|\.\.?)\/|^\/.+\//.test(name) || /^[\w-]{2,}\.[a-z]{1,4}$/.test(name)) return true;
  return EXTENSION.test(name) && (name.includes("/") || position !== undefined);
}

function describeMiss(name: string, { tried, complete }: Whereabouts, searched: boolean): string {
  if (/^[/~]/.test(name)) return `There is no ${name}`;
  const search = complete
    ? ", and searched the project"
    : "; a search of the project ran out of time";
  return `No file ${name}. Looked in ${tried.slice(0, 3).join(", ")}${searched ? search : ""}.`;
}
