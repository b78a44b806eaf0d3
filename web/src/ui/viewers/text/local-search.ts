/** Searches the text that is in memory, for text that no daemon can search. Only literally. */

import * as limits from "../../../protocol/generated/limits";
import type { FoundLine, SearchEvent } from "../../../protocol/messages";
import type { TextBuffer } from "./buffer";
import type { SearchRequest, Searcher } from "./source";

/** How much of a long line comes before its first match in the excerpt. */
const LEAD = 40;

/** Finds every occurrence of the text `pattern`. It has no operators, so it can't backtrack. */
export function literalPattern({ pattern, matchCase }: SearchRequest): RegExp {
  return new RegExp(pattern.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), matchCase ? "g" : "gi");
}

/** Gives the events that a daemon would. With `follow` it sends the last lines, and ends. */
export function searcherOf(buffer: TextBuffer): Searcher {
  return (request, sink) => {
    sink.start();
    sink.events(searchBuffer(buffer, request));
    return Promise.resolve();
  };
}

function searchBuffer(buffer: TextBuffer, request: SearchRequest): SearchEvent[] {
  const { limit = limits.DEFAULT_SEARCH_LINES, context = 0, after = 0 } = request;
  const before = request.follow ? Infinity : request.before;
  const pattern = literalPattern(request);
  const text = buffer.slice(buffer.from, buffer.length);
  const matching = matchingLines(text, pattern, buffer.firstLine);

  const skipped = matching.filter((line) => (before ? line < before : line <= after)).length;
  const first = before ? Math.max(0, skipped - limit) : skipped;
  const sent = matching.slice(first, before ? skipped : first + limit);
  const indexes = new Map(sent.map((line, index) => [line, first + index]));
  const around = (line: number): number[] =>
    Array.from({ length: 2 * context + 1 }, (_, index) => line - context + index);

  const events = [...new Set(sent.flatMap(around))].flatMap((line): SearchEvent[] => {
    const range = buffer.rangeOf(line);
    if (!range || range.from === buffer.length) return [];
    const whole = text.slice(range.from - buffer.from, range.to - buffer.from);
    const index = indexes.get(line);
    const excerpt = excerptOf(whole, index === undefined ? undefined : pattern);
    const offset = range.hasStart ? undefined : buffer.start;
    return [{ type: "line", line, index, offset, ...excerpt }];
  });
  return [
    ...events,
    { type: "searched", total: matching.length, bytes: buffer.end - buffer.start },
  ];
}

function matchingLines(text: string, pattern: RegExp, firstLine: number): number[] {
  const found: number[] = [];
  let [line, lineEnd] = [firstLine, text.indexOf("\n")];
  for (let match; (match = pattern.exec(text));) {
    for (; lineEnd >= 0 && lineEnd < match.index; line++) lineEnd = text.indexOf("\n", lineEnd + 1);
    found.push(line);
    if (lineEnd < 0) break;
    pattern.lastIndex = lineEnd + 1;
  }
  pattern.lastIndex = 0;
  return found;
}

function excerptOf(whole: string, pattern: RegExp | undefined): Omit<FoundLine, "line"> {
  const isLong = whole.length > limits.SEARCH_EXCERPT;
  const column = isLong && pattern ? Math.max(0, whole.search(pattern) - LEAD) : 0;
  const text = whole.slice(column, column + limits.SEARCH_EXCERPT + limits.SEARCH_PATTERN);
  const matches = [...(pattern ? text.matchAll(pattern) : [])].map(
    ({ index, 0: match }): [number, number] => [index, index + match.length],
  );
  return { text, column, matches, isCut: column + text.length < whole.length };
}
