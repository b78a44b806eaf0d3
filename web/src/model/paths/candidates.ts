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
import { type LineContext, readContexts } from "./context";
import { type NamedLine, readNamedLine } from "./named-line";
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
  /** The line of the file that the text around the name speaks of. */
  namedLine?: NamedLine;
  /** The directories that a build has entered. If they are given, `path` begins with the first. */
  entered?: string[];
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
  const { texts, contexts, locations } = contextOfRows(rows);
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
      const { directories = [], entered = [], index = 0 } = contexts[ranges[0].row] ?? {};
      const within = /^[/~….]{0,2}\/|^[~…]/.test(name) ? [] : directories;
      const pathLike = name.includes("/") || EXTENSION.test(name) || position !== undefined;
      const namedLine = pathLike ? readNamedLine(name, position, texts, index) : undefined;
      const shared = { name, position, namedLine, ranges, penalty, crossesLineEnd, pathLike };
      const isBuilt = entered[0] && !/^(?:[/~…]|\.\.\.)/.test(paths[0] ?? "/");
      [
        ...within.map((directory) => ({ path: `${directory}/${paths[0]}` })),
        ...(isBuilt ? [{ path: `${entered[0]}/${paths[0]}`, entered }] : []),
        ...paths.map((path) => ({ path })),
      ].forEach((reading, rank) => candidates.push({ ...shared, ...reading, rank }));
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

interface RowContexts {
  /** The text of each logical line. */
  texts: string[];
  /** For each row: what the lines above say, and the index of its own line. */
  contexts: (Partial<LineContext> & { index: number })[];
  locations: Candidate[];
}

function contextOfRows(rows: readonly Row[]): RowContexts {
  const lines = joinSoftWraps(rows);
  const ofLines = readContexts(lines);
  const contexts: RowContexts["contexts"] = [];
  const locations: Candidate[] = [];
  lines.forEach(({ mapped, firstRow, lastRow }, index) => {
    for (let row = firstRow; row <= lastRow; row++) contexts[row] = { ...ofLines[index], index };
    const location = ofLines[index]?.location;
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
  return { texts: lines.map(({ mapped }) => mapped.text), contexts, locations };
}
