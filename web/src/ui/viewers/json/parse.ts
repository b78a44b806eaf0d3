/**
 * Finds where each value of a JSON text is. No value is converted, so what is shown is the file's
 * own text: big integers, `1.0`, repeated keys and their order all stay.
 */

import { printParseErrorCode, visit } from "jsonc-parser";
import type { Span } from "../find";

const MAX_DEPTH = 100;
const MAX_VALUES = 1_000_000;

/** A value or a comment. Its span is without the key, and includes an object's or array's brackets. */
export interface Entry extends Span {
  key?: Span;
  /** Present for an object or an array. */
  children?: Entry[];
}

/** Why a text can't be shown formatted. */
export class JsonFault extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

const FAULTS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  CloseBraceExpected: "a } is missing",
  CloseBracketExpected: "a ] is missing",
  ColonExpected: "a colon is missing",
  CommaExpected: "a comma is missing",
  EndOfFileExpected: "there is more after the value",
  InvalidCharacter: "a string holds a control character",
  InvalidEscapeCharacter: "a string has an unknown escape",
  InvalidUnicode: "a string has an unknown escape",
  PropertyNameExpected: "a key is missing",
  UnexpectedEndOfComment: "a comment is never closed",
  UnexpectedEndOfString: "a string is never closed",
  ValueExpected: "a value is missing",
};

/**
 * The value in `span` of `text`, with the comments around it. Comments, trailing commas and
 * Python's `NaN` and `Infinity` are accepted. Throws a `JsonFault`.
 */
export function parseJson(text: string, span: Span = { from: 0, to: text.length }): Entry[] {
  const top: Entry[] = [];
  const open: Entry[] = [];
  let key: Span | undefined;
  let count = 0;
  const spanAt = (offset: number, length: number): Span => ({
    from: span.from + offset,
    to: span.from + offset + length,
  });
  const add = (entry: Entry): void => {
    if (++count > MAX_VALUES) {
      throw new JsonFault(`it has more than ${MAX_VALUES.toLocaleString("en")} values`, entry.from);
    }
    (open.at(-1)?.children ?? top).push(entry);
  };
  const addValue = (offset: number, length: number, children?: Entry[]): Entry => {
    const { from, to } = spanAt(offset, length);
    const entry = { from, to, key, children };
    key = undefined;
    add(entry);
    return entry;
  };
  const begin = (offset: number): void => {
    if (open.push(addValue(offset, 1, [])) <= MAX_DEPTH) return;
    throw new JsonFault(`it is nested more than ${MAX_DEPTH} levels deep`, span.from + offset);
  };
  const end = (offset: number): void => {
    const entry = open.pop();
    if (entry) entry.to = span.from + offset + 1;
  };
  // Only offsets are used, so digits of the same length can stand in for these words.
  const strict = text
    .slice(span.from, span.to)
    .replace(/\b(?:NaN|Infinity)\b/g, (word) => "1".repeat(word.length));
  visit(
    strict,
    {
      onObjectBegin: begin,
      onArrayBegin: begin,
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty: (_, offset, length) => void (key = spanAt(offset, length)),
      onLiteralValue: (_, offset, length) => void addValue(offset, length),
      onComment: (offset, length) => add(spanAt(offset, length)),
      onError(code, offset) {
        const cause = FAULTS[printParseErrorCode(code)] ?? "there is text that is not JSON";
        throw new JsonFault(cause, span.from + offset);
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return top;
}

/** Like `parseJson`, but returns the fault. */
export function tryJson(text: string, span?: Span): Entry[] | JsonFault {
  try {
    return parseJson(text, span);
  } catch (error) {
    if (error instanceof JsonFault) return error;
    throw error;
  }
}

/** A line of JSON Lines. */
export interface Line extends Span {
  /** Counted from 1. */
  number: number;
}

/** The lines that aren't blank, without the spaces around them. They are parsed only when shown. */
export function linesOf(text: string): Line[] {
  const lines: Line[] = [];
  for (let start = 0, number = 1; start < text.length; number++) {
    const end = text.indexOf("\n", start) + 1 || text.length;
    const line = text.slice(start, end);
    const [from, to] = [end - line.trimStart().length, start + line.trimEnd().length];
    if (from < to) lines.push({ from, to, number });
    start = end;
  }
  return lines;
}

/** The objects and arrays to unfold so that about `rows` rows show, the outer ones first. */
export function unfoldWithin(entries: Entry[], rows: number, pageSize: number): Set<Entry> {
  const unfolded = new Set<Entry>();
  const waiting = entries.slice(0, pageSize);
  let left = rows;
  for (const entry of waiting) {
    const shown = entry.children?.slice(0, pageSize);
    if (!shown || (unfolded.size > 0 && shown.length >= left)) continue;
    left -= shown.length + 1;
    unfolded.add(entry);
    waiting.push(...shown);
  }
  return unfolded;
}
