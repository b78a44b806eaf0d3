/**
 * Finds the text in a terminal's rows that may be a path or a web address.
 *
 * Programs print paths with spaces, quotes, wraps and line numbers, so the text alone can't say
 * where one begins and ends. This file therefore lists every plausible reading as a candidate, and
 * resolve.ts keeps those that exist. On the way, rows are joined into lines (rows.ts) and blocks
 * (text-blocks.ts), blocks are cut into spans (spans.ts), and each span gives one or more paths
 * (variants.ts, context.ts) and perhaps a position (position.ts).
 */

import { findTextBlocks } from "./text-blocks";
import { readContexts } from "./context";
import { type Position, readPosition } from "./position";
import { covers, joinSoftWraps, type TextPoint, type RowRange, type Row } from "./rows";
import { EXTENSION, findSpans } from "./spans";
import { pathVariants } from "./variants";
import { findUrls } from "./urls";

/** One way to read some text on the screen as a path. */
export interface Candidate {
  /** What to ask the daemon for. */
  path: string;
  /** The text on the screen that it came from. */
  name: string;
  position?: Position;
  /** Where the name and its position are shown. */
  ranges: RowRange[];
  /** How unlike a path the name is; 0 for an ordinary word. */
  penalty: number;
  /** It runs over a line break that doesn't look like a wrap. */
  crossesLineEnd: boolean;
  /** Among the paths for one name, 0 is the likeliest. */
  rank: number;
  /** More than a word: it has a slash, an extension or a position. */
  pathLike: boolean;
}

/** What was found in some rows. */
export interface CandidateSet {
  /** The likeliest first. */
  candidates: Candidate[];
  urls: { url: string; ranges: RowRange[] }[];
}

/** How many rows above or below a row a wrapped path may extend. */
export const WRAP_REACH = 12;
/** How many rows above a name are searched for its directory or file. */
export const CONTEXT_REACH = 300;

/** Everything that touches rows `first` to `last`. The other rows are context. */
export function findCandidates(
  rows: readonly Row[],
  columns: number,
  first: number,
  last: number,
): CandidateSet {
  const inView = ({ ranges }: { ranges: RowRange[] }) =>
    ranges.some(({ row }) => first <= row && row <= last);
  const nearby = rows.map((row, index) =>
    index < first - WRAP_REACH || index > last + WRAP_REACH ? BLANK : row,
  );
  const { directories, locations } = contextOfRows(rows);
  const candidates = locations.filter(inView);
  const urls: CandidateSet["urls"] = [];

  for (const block of findTextBlocks(joinSoftWraps(nearby), columns)) {
    const { mapped } = block;
    if (!inView({ ranges: mapped.ranges(0, mapped.text.length) })) continue;
    const addresses = findUrls(block);
    urls.push(...addresses.map(({ url, from, to }) => ({ url, ranges: mapped.ranges(from, to) })));

    for (const { from, to, name, penalty, crossesLineEnd } of findSpans(block)) {
      if (addresses.some((url) => url.from < to && from < url.to)) continue;
      const { position, end } = readPosition(block, from, to);
      const ranges = mapped.ranges(from, end);
      if (!ranges[0] || !inView({ ranges })) continue;
      const before = mapped.text.slice(Math.max(0, from - 200), from).replace(/^[^]*\n/, "");
      const paths = pathVariants(name, before);
      const within = /^[/~….]{0,2}\/|^[~…]/.test(name) ? [] : (directories[ranges[0].row] ?? []);
      const pathLike = name.includes("/") || EXTENSION.test(name) || position !== undefined;
      [...within.map((directory) => `${directory}/${paths[0]}`), ...paths].forEach((path, rank) =>
        candidates.push({ path, name, position, ranges, penalty, crossesLineEnd, rank, pathLike }),
      );
    }
  }
  candidates.sort((a, b) => a.penalty - b.penalty || a.rank - b.rank);
  return { candidates, urls: urls.filter(inView) };
}

/** Everything that covers one point. */
export function findCandidatesAt(
  rows: readonly Row[],
  columns: number,
  point: TextPoint,
): CandidateSet {
  const { candidates, urls } = findCandidates(rows, columns, point.row, point.row);
  const tapped = ({ ranges }: { ranges: RowRange[] }) => covers(ranges, point);
  return { candidates: candidates.filter(tapped), urls: urls.filter(tapped) };
}

const BLANK: Row = { text: "", wrapped: false };

function contextOfRows(rows: readonly Row[]): { directories: string[][]; locations: Candidate[] } {
  const lines = joinSoftWraps(rows);
  const contexts = readContexts(lines);
  const directories: string[][] = [];
  const locations: Candidate[] = [];
  lines.forEach(({ mapped, firstRow, lastRow }, index) => {
    const { directories: within = [], location } = contexts[index] ?? {};
    for (let row = firstRow; row <= lastRow; row++) directories[row] = within;
    if (!location) return;
    const { name, position, from, to } = location;
    const ranges = mapped.ranges(from, to);
    const pathLike = name.includes("/") || EXTENSION.test(name);
    locations.push({
      path: name,
      name,
      position,
      ranges,
      penalty: 0,
      crossesLineEnd: false,
      rank: 0,
      pathLike,
    });
  });
  return { directories, locations };
}
