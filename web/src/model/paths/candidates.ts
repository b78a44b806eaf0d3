/** Proposes the paths and web addresses that some rows may name. */

import { findFlows } from "./text-blocks";
import { readHeadings } from "./context";
import { type Position, readPosition } from "./position";
import { covers, joinSoftWraps, type Point, type Range, type Row } from "./rows";
import { EXTENSION, findSpans } from "./spans";
import { spellings } from "./variants";
import { findUrls } from "./urls";

export interface Candidate {
  /** What to ask the daemon for. */
  path: string;
  /** The text on the screen that it came from. */
  name: string;
  position?: Position;
  /** Where the name and its position are shown. */
  ranges: Range[];
  oddness: number;
  doubtful: boolean;
  /** Among the paths for one name, 0 is the likeliest. */
  spelling: number;
  /** More than a word: it has a slash, an extension or a position. */
  pathLike: boolean;
}

export interface Proposals {
  /** The likeliest first. */
  candidates: Candidate[];
  urls: { url: string; ranges: Range[] }[];
}

/** Rows on either side that a wrapped path may reach. */
export const WRAP_REACH = 12;
/** Rows above in which a heading is sought. */
export const HEADING_REACH = 300;

/** Everything that touches rows `first` to `last`. The other rows are context. */
export function propose(
  rows: readonly Row[],
  columns: number,
  first: number,
  last: number,
): Proposals {
  const inView = ({ ranges }: { ranges: Range[] }) =>
    ranges.some(({ row }) => first <= row && row <= last);
  const nearby = rows.map((row, index) =>
    index < first - WRAP_REACH || index > last + WRAP_REACH ? BLANK : row,
  );
  const { directories, places } = readContext(rows);
  const candidates = places.filter(inView);
  const urls: Proposals["urls"] = [];

  for (const flow of findFlows(joinSoftWraps(nearby), columns)) {
    const { excerpt } = flow;
    if (!inView({ ranges: excerpt.ranges(0, excerpt.text.length) })) continue;
    const addresses = findUrls(flow);
    urls.push(...addresses.map(({ url, from, to }) => ({ url, ranges: excerpt.ranges(from, to) })));

    for (const { from, to, name, oddness, doubtful } of findSpans(flow)) {
      if (addresses.some((url) => url.from < to && from < url.to)) continue;
      const { position, end } = readPosition(flow, from, to);
      const ranges = excerpt.ranges(from, end);
      if (!ranges[0] || !inView({ ranges })) continue;
      const before = excerpt.text.slice(Math.max(0, from - 200), from).replace(/^[^]*\n/, "");
      const paths = spellings(name, before);
      const within = /^[/~….]{0,2}\/|^[~…]/.test(name) ? [] : (directories[ranges[0].row] ?? []);
      const pathLike = name.includes("/") || EXTENSION.test(name) || position !== undefined;
      [...within.map((directory) => `${directory}/${paths[0]}`), ...paths].forEach(
        (path, spelling) =>
          candidates.push({ path, name, position, ranges, oddness, doubtful, spelling, pathLike }),
      );
    }
  }
  candidates.sort((a, b) => a.oddness - b.oddness || a.spelling - b.spelling);
  return { candidates, urls: urls.filter(inView) };
}

/** Everything that covers one point. */
export function proposeAt(rows: readonly Row[], columns: number, point: Point): Proposals {
  const { candidates, urls } = propose(rows, columns, point.row, point.row);
  const tapped = ({ ranges }: { ranges: Range[] }) => covers(ranges, point);
  return { candidates: candidates.filter(tapped), urls: urls.filter(tapped) };
}

const BLANK: Row = { text: "", wrapped: false };

function readContext(rows: readonly Row[]): { directories: string[][]; places: Candidate[] } {
  const lines = joinSoftWraps(rows);
  const headings = readHeadings(lines);
  const directories: string[][] = [];
  const places: Candidate[] = [];
  lines.forEach(({ excerpt, firstRow, lastRow }, index) => {
    const { directories: within = [], place } = headings[index] ?? {};
    for (let row = firstRow; row <= lastRow; row++) directories[row] = within;
    if (!place) return;
    const { name, position, from, to } = place;
    const ranges = excerpt.ranges(from, to);
    const pathLike = name.includes("/") || EXTENSION.test(name);
    places.push({
      path: name,
      name,
      position,
      ranges,
      oddness: 0,
      doubtful: false,
      spelling: 0,
      pathLike,
    });
  });
  return { directories, places };
}
