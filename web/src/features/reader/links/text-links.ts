/** Finds and opens the paths in text that is not in a terminal, such as an agent's answer. */

import { type FileScope, locate } from "../../../client/files/requests";
import { type Candidate, findCandidates } from "../../../model/paths/candidates";
import type { Position } from "../../../model/paths/position";
import { type ResolvedPath, resolveCandidates } from "../../../model/paths/resolve";
import type { Match } from "../../../protocol/messages";
import { toast, toastError } from "../../../ui/toast";
import { type Page, pageFor } from "../page-stack";
import { parseTarget } from "./link-target";

/** A path that exists, at `from..to` of a text. */
export interface TextLink {
  from: number;
  to: number;
  open(): void;
}

/** What `TextLinks` needs of the reader. */
export interface TextLinkObserver {
  open(page: Page): void;
  onResolved(resolved: ResolvedPath[]): void;
}

interface Lookup {
  paths: Set<string>;
  matches: Promise<Map<string, Match[]>>;
}

/** Long text is scanned in pieces of about this many characters, so that the page stays quick. */
const PIECE = 2000;
/** Prose has many runs of words that could be a name with spaces. Few of them are worth asking for. */
const MAX_PENALTY = 2;
/** A search walks the whole project, so its answers are kept for this long. */
const SEARCH_KEPT_MS = 30_000;

/** Works until `abort`. */
export class TextLinks {
  /** The lookups of each kind that wait for the one under way, merged into one. */
  readonly #next: { direct?: Lookup; search?: Lookup } = {};
  readonly #last = { direct: Promise.resolve<unknown>(0), search: Promise.resolve<unknown>(0) };
  readonly #searched = new Map<string, { matches: Match[]; at: number }>();
  /** The matches of searches that ran out of time. */
  readonly #incomplete = new WeakSet<Match[]>();

  constructor(
    private readonly scope: FileScope,
    private readonly observer: TextLinkObserver,
    private readonly abort: AbortSignal,
  ) {}

  /** Yields the links of each piece of `text` in turn. Any name in backticks is looked up. */
  async *find(text: string): AsyncGenerator<TextLink[]> {
    const pieces = new RegExp(String.raw`[^]{1,${PIECE}}(?:\n|$)|[^]{1,${PIECE}}`, "g");
    for (const { 0: piece, index } of text.matchAll(pieces)) {
      if (!/[/`]|\.\w/.test(piece)) continue;
      await new Promise((resolve) => setTimeout(resolve));
      yield await this.#findIn(piece, index);
    }
  }

  /** Opens the target of a Markdown link, or says that there is no such file. */
  open(target: string): void {
    const { path, position } = parseTarget(target);
    const lookUp = async (search: boolean): Promise<Match[]> =>
      (await this.#locate([path], search)).get(path) ?? [];
    lookUp(false)
      .then((matches) => (matches.length > 0 || /^[/~]/.test(path) ? matches : lookUp(true)))
      .then((matches) => {
        if (matches.length > 0) this.#openMatches(path, matches, position);
        else toast(`Found no file ${path}`);
      })
      .catch((error: unknown) => this.abort.aborted || toastError(error));
  }

  #openMatches(name: string, matches: Match[], position?: Position): void {
    const doubt = this.#incomplete.has(matches) ? "incomplete" : undefined;
    this.observer.open(pageFor(name, matches, position, doubt));
  }

  async #locate(paths: string[], search: boolean): Promise<Map<string, Match[]>> {
    const { matches, complete } = await locate(this.scope, paths, search, this.abort);
    if (!complete) for (const each of matches.values()) this.#incomplete.add(each);
    return matches;
  }

  async #findIn(piece: string, offset: number): Promise<TextLink[]> {
    const lines = [...piece.matchAll(/^.*$/gm)];
    const rows = lines.map(([text]) => ({ text, wrapped: false }));
    // Nothing has wrapped this text, so no path goes on in the next line.
    const isWanted = ({ ranges: [range, more], pathLike, penalty }: Candidate): boolean => {
      if (!range || more || penalty > MAX_PENALTY) return false;
      const line = rows[range.row]?.text ?? "";
      return pathLike || (line[range.from - 1] === "`" && line[range.to] === "`");
    };
    const { candidates } = findCandidates(rows, 2 * PIECE, 0, rows.length - 1);
    const resolved = await resolveCandidates(candidates.filter(isWanted), (asked, search) => {
      const paths = asked.map(({ path }) => path);
      return search ? this.#search(paths) : this.#lookUp("direct", paths);
    });
    this.observer.onResolved(resolved);
    return resolved.flatMap(({ matches, candidate: { name, position, ranges } }) =>
      ranges.map(({ row, from, to }) => {
        const start = offset + (lines[row]?.index ?? 0);
        const open = (): void => this.#openMatches(name, matches, position);
        return { from: start + from, to: start + to, open };
      }),
    );
  }

  async #search(paths: string[]): Promise<Match[][]> {
    const now = Date.now();
    for (const [path, { at }] of this.#searched) {
      if (now - at > SEARCH_KEPT_MS) this.#searched.delete(path);
    }
    const unknown = paths.filter((path) => !this.#searched.has(path));
    const found = unknown.length > 0 ? await this.#lookUp("search", unknown) : [];
    unknown.forEach((path, index) =>
      this.#searched.set(path, { matches: found[index] ?? [], at: Date.now() }),
    );
    return paths.map((path) => this.#searched.get(path)?.matches ?? []);
  }

  async #lookUp(kind: "direct" | "search", paths: string[]): Promise<Match[][]> {
    const lookup = (this.#next[kind] ??= this.#queue(kind));
    for (const path of paths) lookup.paths.add(path);
    const matches = await lookup.matches;
    return paths.map((path) => matches.get(path) ?? []);
  }

  #queue(kind: "direct" | "search"): Lookup {
    const paths = new Set<string>();
    const matches = this.#last[kind].then(() => {
      this.#next[kind] = undefined;
      return this.#locate([...paths], kind === "search");
    });
    this.#last[kind] = matches.catch(() => {});
    return { paths, matches };
  }
}
