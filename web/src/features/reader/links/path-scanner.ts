/**
 * Keeps track of which paths in view exist.
 *
 * Scanning costs the phone time, and lookups cost the machine time, so both are rationed. The rows
 * are scanned when output pauses, or now and then if it never does, and not at all during a flood.
 * Direct lookups go before searches of the project, with one batch of each kind under way at a
 * time.
 */

import { Backoff } from "../../../client/backoff";
import { type ResolvedPath, resolveCandidates } from "../../../model/paths/resolve";
import { type Candidate, type CandidateSet, findCandidates } from "../../../model/paths/candidates";
import * as limits from "../../../protocol/generated/limits";
import type { RowExcerpt, TerminalText } from "./terminal-text";
import type { LookupCache } from "./lookup-cache";

/** What is known about the rows in view. */
export interface Scan extends CandidateSet {
  excerpt: RowExcerpt;
  resolved: ResolvedPath[];
  /** Candidates that have no answer yet. Any of them may still replace a resolved path. */
  pending: Candidate[];
}

/** Output that pauses this long is scanned. */
const PAUSE_MS = 50;
/** Some screens are slow to scan. The pause grows to this many times what the last scan took. */
const PAUSE_PER_SCAN_TIME = 4;
const LONGEST_PAUSE_MS = 1000;
/** Output that never pauses, such as a spinner, is scanned this often. */
const RESCAN_MS = 400;
const LOOKUPS_AT_ONCE = 8 * limits.PATHS_PER_REQUEST;
/** After a search, the next waits this many times as long as it took. */
const REST_PER_SEARCH_TIME = 10;
const RETRY = Backoff.constant(3000);

/** Scans one terminal until `abort`, and reports each result to `onScan`. */
export class PathScanner {
  latest?: Scan;
  #view = "";
  #timer?: ReturnType<typeof setTimeout>;
  #changedSince?: number;
  #lastTop = 0;
  #pauseMs = PAUSE_MS;
  /** When the next lookup of each kind may be sent; `Infinity` while one is under way. */
  readonly #notBefore = { direct: 0, search: 0 };

  constructor(
    private readonly text: TerminalText,
    private readonly lookups: LookupCache,
    private readonly onScan: (scan: Scan) => void,
    private readonly abort: AbortSignal,
  ) {
    abort.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  /** Call when the rows in view may have changed. */
  scanSoon(): void {
    this.#changedSince ??= Date.now();
    this.#schedule(Math.min(this.#pauseMs, this.#changedSince + RESCAN_MS - Date.now()));
  }

  #schedule(ms: number): void {
    clearTimeout(this.#timer);
    if (ms < Infinity && !this.abort.aborted) this.#timer = setTimeout(() => void this.#scan(), ms);
  }

  async #scan(): Promise<void> {
    const { buffer, rows, cols } = this.text.terminal;
    const first = buffer.active.viewportY;
    const top = this.text.idOfRowZero() + first;
    const overdue = Date.now() - (this.#changedSince ?? Infinity) >= RESCAN_MS;
    // In a flood, the rows would scroll out of view before the daemon could answer.
    const flooding = overdue && Math.abs(top - this.#lastTop) > 2 * rows;
    this.#changedSince = undefined;
    this.#lastTop = top;
    if (flooding) return this.#schedule(this.#pauseMs);

    const began = performance.now();
    const excerpt = this.text.excerpt(first, first + rows - 1);
    const from = first - excerpt.top;
    const view = JSON.stringify([top, cols, rows, excerpt.rows.slice(from)]);
    const unresolved =
      (view === this.#view && this.latest) ||
      findCandidates(excerpt.rows, cols, from, from + rows - 1);
    const known = unresolved === this.latest ? this.latest.excerpt : undefined;
    this.#view = view;
    await this.#resolve(known ?? excerpt, unresolved);
    if (known) return;
    const wanted = PAUSE_PER_SCAN_TIME * (performance.now() - began);
    this.#pauseMs = Math.min(Math.max(PAUSE_MS, wanted), LONGEST_PAUSE_MS);
  }

  async #resolve(excerpt: RowExcerpt, { candidates, urls }: CandidateSet): Promise<void> {
    const due = { direct: [] as Candidate[], search: [] as Candidate[] };
    const pending: Candidate[] = [];
    let wakeAt = Infinity;
    const resolved = await resolveCandidates(
      candidates,
      (asked, search) =>
        asked.map((candidate) => {
          const lookup = this.lookups.get(excerpt.firstRowId, candidate, search);
          if (!lookup) pending.push(candidate);
          if (!lookup || lookup.recheckAt <= Date.now())
            due[search ? "search" : "direct"].push(candidate);
          else wakeAt = Math.min(wakeAt, lookup.recheckAt);
          return lookup?.matches ?? [];
        }),
      (candidate) => this.lookups.needsSearch(excerpt.firstRowId, candidate),
    );
    this.latest = { excerpt, candidates, urls, resolved, pending };
    this.onScan(this.latest);

    const kind = due.direct.length > 0 ? "direct" : "search";
    if (due[kind].length > 0) {
      if (this.#notBefore[kind] <= Date.now()) void this.#lookUp(kind, excerpt, due[kind]);
      else wakeAt = Math.min(wakeAt, this.#notBefore[kind]);
    }
    this.#schedule(wakeAt - Date.now());
  }

  async #lookUp(kind: "direct" | "search", excerpt: RowExcerpt, due: Candidate[]): Promise<void> {
    const search = kind === "search";
    const likeliest = due.toSorted((a, b) => Number(b.pathLike) - Number(a.pathLike));
    const began = Date.now();
    this.#notBefore[kind] = Infinity;
    try {
      const batch = likeliest.slice(0, search ? limits.PATHS_PER_REQUEST : LOOKUPS_AT_ONCE);
      await this.lookups.lookUp(excerpt, batch, search);
      const rest = search ? Math.min(Date.now() - began, 2000) * REST_PER_SEARCH_TIME : 0;
      this.#notBefore[kind] = Date.now() + rest;
    } catch {
      // Underlines are a hint. A tap asks again, and reports what goes wrong.
      this.#notBefore[kind] = Date.now() + RETRY.next();
    }
    if (this.#changedSince === undefined) this.#schedule(0);
  }
}
