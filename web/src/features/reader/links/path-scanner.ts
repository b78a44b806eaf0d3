/** Keeps track of which paths in view exist, asking the daemon as little as it can. */

import { Backoff } from "../../../client/backoff";
import { type Hit, decide } from "../../../model/paths/resolve";
import { type Candidate, type Proposals, propose } from "../../../model/paths/candidates";
import { PATHS_PER_REQUEST } from "../../../client/files/requests";
import type { Extract, Screen } from "./terminal-text";
import type { Verdicts } from "./lookup-cache";

export interface Scan extends Proposals {
  extract: Extract;
  hits: Hit[];
  /** Candidates without a verdict, any of which may yet beat a hit. */
  undecided: Candidate[];
}

/** Output that pauses this long is scanned. Output that never pauses is scanned now and then. */
const QUIET_MS = 50;
const RESTLESS_MS = 400;
/** A screen of noise is slow to scan, so the pause must then be this many times a scan's length. */
const QUIET_SHARE = 4;
const LONGEST_QUIET_MS = 1000;
const ASKED_AT_ONCE = 8 * PATHS_PER_REQUEST;
/** Searching for underlines may keep the machine busy for one part in this many. */
const SEARCH_SHARE = 10;
const RETRY = Backoff.constant(3000);

export class Scanner {
  latest?: Scan;
  #view = "";
  #timer?: ReturnType<typeof setTimeout>;
  #restlessSince?: number;
  #lastTop = 0;
  #quietMs = QUIET_MS;
  /** When each kind of question may next be put. Never, while one is on its way. */
  readonly #notBefore = { direct: 0, search: 0 };

  constructor(
    private readonly screen: Screen,
    private readonly verdicts: Verdicts,
    private readonly onScan: (scan: Scan) => void,
    private readonly abort: AbortSignal,
  ) {
    abort.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** The rows in view may have changed. */
  touch(): void {
    this.#restlessSince ??= Date.now();
    this.#schedule(Math.min(this.#quietMs, this.#restlessSince + RESTLESS_MS - Date.now()));
  }

  #schedule(ms: number): void {
    clearTimeout(this.#timer);
    if (ms < Infinity && !this.abort.aborted) this.#timer = setTimeout(() => void this.#scan(), ms);
  }

  async #scan(): Promise<void> {
    const { buffer, rows, cols } = this.screen.terminal;
    const first = buffer.active.viewportY;
    const top = this.screen.serialOfTop() + first;
    const restless = Date.now() - (this.#restlessSince ?? Infinity) >= RESTLESS_MS;
    // In a flood, rows are gone before their answers could come.
    const flooding = restless && Math.abs(top - this.#lastTop) > 2 * rows;
    this.#restlessSince = undefined;
    this.#lastTop = top;
    if (flooding) return this.#schedule(this.#quietMs);

    const began = performance.now();
    const extract = this.screen.extract(first, first + rows - 1);
    const from = first - extract.top;
    const view = JSON.stringify([top, cols, rows, extract.rows.slice(from)]);
    const proposals =
      (view === this.#view && this.latest) || propose(extract.rows, cols, from, from + rows - 1);
    const known = proposals === this.latest ? this.latest.extract : undefined;
    this.#view = view;
    await this.#decide(known ?? extract, proposals);
    if (known) return;
    const wanted = QUIET_SHARE * (performance.now() - began);
    this.#quietMs = Math.min(Math.max(QUIET_MS, wanted), LONGEST_QUIET_MS);
  }

  async #decide(extract: Extract, { candidates, urls }: Proposals): Promise<void> {
    const due = { direct: [] as Candidate[], search: [] as Candidate[] };
    const undecided: Candidate[] = [];
    let wakeAt = Infinity;
    const hits = await decide(candidates, (asked, search) =>
      asked.map((candidate) => {
        const verdict = this.verdicts.get(extract.serial, candidate, search);
        if (!verdict) undecided.push(candidate);
        if (!verdict || verdict.recheckAt <= Date.now())
          due[search ? "search" : "direct"].push(candidate);
        else wakeAt = Math.min(wakeAt, verdict.recheckAt);
        return verdict?.matches ?? [];
      }),
    );
    this.latest = { extract, candidates, urls, hits, undecided };
    this.onScan(this.latest);

    const kind = due.direct.length > 0 ? "direct" : "search";
    if (due[kind].length > 0) {
      if (this.#notBefore[kind] <= Date.now()) void this.#ask(kind, extract, due[kind]);
      else wakeAt = Math.min(wakeAt, this.#notBefore[kind]);
    }
    this.#schedule(wakeAt - Date.now());
  }

  async #ask(kind: "direct" | "search", { serial }: Extract, due: Candidate[]): Promise<void> {
    const search = kind === "search";
    const likeliest = due.toSorted((a, b) => Number(b.pathLike) - Number(a.pathLike));
    const began = Date.now();
    this.#notBefore[kind] = Infinity;
    try {
      const batch = likeliest.slice(0, search ? PATHS_PER_REQUEST : ASKED_AT_ONCE);
      await this.verdicts.ask(serial, batch, search);
      const rest = search ? Math.min(Date.now() - began, 2000) * SEARCH_SHARE : 0;
      this.#notBefore[kind] = Date.now() + rest;
    } catch {
      // Underlines are a hint. A tap asks again, and reports what goes wrong.
      this.#notBefore[kind] = Date.now() + RETRY.next();
    }
    if (this.#restlessSince === undefined) this.#schedule(0);
  }
}
