/** What is marked in the text: colours, dividers, the matches of a search, and a named position. */

import type { Range } from "@codemirror/state";
import { Decoration, type EditorView } from "@codemirror/view";
import type { Position } from "../../../model/paths/position";
import type { FoundLine } from "../../../protocol/messages";
import type { TextBuffer } from "../text/buffer";
import type { TextSource } from "../text/source";
import { linesIn } from "./editor";

/** Positions in the text. */
export interface Span {
  from: number;
  to: number;
}

/** The results of a search. */
export interface Matches {
  lines: FoundLine[];
  /** For a literal search: finds its matches also in lines that aren't among `lines`. */
  literal?: RegExp;
}

/** A literal match may begin or end this far outside what is drawn. */
const OVERHANG = 1024;

/** Where the line of a result begins, or the piece of it from which its column is counted. */
export function startOfFound({ buffer, pager }: TextSource, found: FoundLine): number | undefined {
  return pager ? pager.startOf({ ...found, length: 0 }) : buffer.rangeOf(found.line)?.from;
}

/** Where a result's matches are, unless the text that is held there is not the text it has. */
export function spansOf(source: TextSource, found: FoundLine): Span[] | undefined {
  const start = startOfFound(source, found);
  if (start === undefined) return undefined;
  const at = start + (found.column ?? 0);
  if (source.buffer.slice(at, at + found.text.length) !== found.text) return undefined;
  return found.matches.map(([from, to]) => ({ from: at + from, to: at + to }));
}

/** The matches that overlap `from..to`, with `chosen` marked apart. */
export function markMatches(
  source: TextSource,
  { lines, literal }: Matches,
  chosen: Span | undefined,
  { from, to }: Span,
): Range<Decoration>[] {
  const { buffer } = source;
  const [top = 0, bottom = 0] = [buffer.lineAt(Math.max(from, buffer.from)), buffer.lineAt(to)];
  const near = lines.filter(({ line }) => top <= line && line <= bottom);
  const start = Math.max(0, from - OVERHANG);
  const spans = [
    ...(literal ? literalSpans(buffer, literal, { from: start, to: to + OVERHANG }) : []),
    ...near.flatMap((found) => spansOf(source, found) ?? []),
    ...(chosen ? [chosen] : []),
  ];
  return [...new Map(spans.map((span) => [span.from, span])).values()]
    .filter((span) => span.from < span.to && span.to > from && span.from < to)
    .map((span) => {
      const mark = Decoration.mark({ class: span === chosen ? "match current" : "match" });
      return mark.range(span.from, span.to);
    });
}

/** The occurrences of a literal search's pattern in `from..to`. */
export function literalSpans(buffer: TextBuffer, literal: RegExp, { from, to }: Span): Span[] {
  return Array.from(buffer.slice(from, to).matchAll(literal), ({ index, 0: match }) => ({
    from: from + index,
    to: from + index + match.length,
  }));
}

/** ANSI colours, dividers, and the rows that a carriage return ends. */
export function markText(view: EditorView, buffer: TextBuffer, span: Span): Range<Decoration>[] {
  const colours = buffer
    .colours(span.from, span.to)
    .map(({ from, to, style }) => Decoration.mark({ attributes: { style } }).range(from, to));
  const rows = [...linesIn(view, span.from, span.to)].flatMap(({ from, to }) => {
    const isDivider = from < buffer.from && buffer.lineAt(from) === undefined;
    const name = isDivider ? "divider" : buffer.slice(to, to + 1) === "\r" ? "returns" : "";
    return name ? Decoration.line({ class: name }).range(from) : [];
  });
  return [...colours, ...rows];
}

/** The rows of the line that was named, and the word at its column. */
export function markPosition(
  view: EditorView,
  buffer: TextBuffer,
  { line, column = Infinity }: Position,
  { from, to }: Span,
): Range<Decoration>[] {
  const range = buffer.rangeOf(line);
  if (!range || range.to < from || range.from > to) return [];
  const rows = [...linesIn(view, Math.max(from, range.from), Math.min(to, range.to))];
  const found = rows.map((row) => Decoration.line({ class: "named-line" }).range(row.from));
  const at = range.from + column - 1;
  if (range.hasStart && from <= at && at < Math.min(to, range.to)) {
    const width = /^\w+|^./u.exec(view.state.sliceDoc(at, at + 80))?.[0].length ?? 1;
    found.push(Decoration.mark({ class: "named-column" }).range(at, at + width));
  }
  return found;
}
