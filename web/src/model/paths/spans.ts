/**
 * Cuts a block of text into every span that could be a path. Most are wrong, and the lookup on the
 * machine will tell which.
 */

import type { TextBlock } from "./text-blocks";

/** The part `from..to` of a block. */
export interface Span {
  from: number;
  to: number;
  /** The span's text, with its line breaks taken out. */
  name: string;
  /** 0 for an ordinary word. It rises with each feature that is rare in paths, such as a space. */
  penalty: number;
  /** It crosses a line break that doesn't look like a wrap. */
  crossesLineEnd: boolean;
}

/**
 * A file extension: short and with a letter, as `.rs`, `.7z` and `.dockerignore`, but not `1.25`.
 */
export const EXTENSION = /\.\d*[a-z][a-z\d]{0,14}$/i;

const MAX_PENALTY = 14;
const MAX_TOKENS = 16;
const MAX_BREAKS = 12;
const MAX_LENGTH = 1024;

const UNSPACED_SCRIPT = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
const ORDINARY = String.raw`\p{L}\p{N}\p{M}_./~+%$…\\\-`;
/**
 * Spans begin and end between tokens. Text in a script without spaces is a token of its own, since
 * it runs right up to a path.
 */
const TOKEN = new RegExp(
  `[${UNSPACED_SCRIPT}]+|(?:(?![${UNSPACED_SCRIPT}])[${ORDINARY}])+|[^]`,
  "gu",
);
const OPENS = new RegExp(`^[${ORDINARY}([{@]`, "u");
const CLOSES = new RegExp(`^[${ORDINARY})\\]}]`, "u");
const MARK = new RegExp(`[^${ORDINARY}()[\\]{}@\\s]`, "gu");
const SCRIPT_CHANGE = new RegExp(`[${UNSPACED_SCRIPT}][a-z]`, "giu");
const STOPS = ['"', "`", "<", "|", "*"];
const NEVER_INSIDE = /\s\s|\s[~.]*\//;
/** Parts of a name that are notation, and so add no penalty. */
const NOTATION = /^file:\/\/|\{[^{}]* => [^{}]*\}|\\./g;
const CLOSER: Record<string, string> = { '"': '"', "'": "'", "`": "`", "‘": "’", "“": "”" };

/** All spans whose penalty is low enough to be worth a lookup. */
export function findSpans(block: TextBlock): Span[] {
  const { text } = block.mapped;
  const tokens = [...text.matchAll(TOKEN)].map(({ 0: token, index }) => ({
    token,
    index,
    ends: endsIn(text, token, index),
  }));
  return tokens.flatMap(({ token, index }, first) =>
    startsIn(text, token, index).flatMap((from) =>
      spansFrom(block, from, tokens.slice(first, first + MAX_TOKENS + 2 * MAX_BREAKS)),
    ),
  );
}

/** The spans that start at `from`. Cheap checks reject most runs of words before `spansAt` runs. */
function spansFrom(
  block: TextBlock,
  from: number,
  tokens: { token: string; ends: number[] }[],
): Span[] {
  const { text } = block.mapped;
  const spans: Span[] = [];
  let [budget, breaks] = [MAX_TOKENS, 0];
  let marked = text.charAt(from - 1) in CLOSER;
  let [spaced, dotted] = [false, false];
  for (const { token, ends } of tokens) {
    if (token === "\n") budget++;
    if (token === "\n" ? ++breaks > MAX_BREAKS : budget-- === 0) break;
    if (STOPS.includes(token)) break;
    if (token === " ") [spaced, dotted] = [true, false];
    dotted ||= token.includes(".");
    marked ||= token.includes("/") || token.includes("\\");
    for (const to of ends) {
      const possible = !spaced || dotted || marked || endsColumn(text, to);
      if (possible && from < to && to - from <= MAX_LENGTH) spans.push(...spansAt(block, from, to));
    }
  }
  return spans;
}

/** Whether a line end or a gap follows, as after the names that `ls` prints. */
function endsColumn(text: string, at: number): boolean {
  return at === text.length || text[at] === "\n" || text.startsWith("  ", at);
}

function startsIn(text: string, token: string, index: number): number[] {
  if (!OPENS.test(token) || text[index - 1] === "/") return [];
  // After a compiler's flag, a bundler's root, a diff's sign, or the start of emphasis.
  const prefix = /^-[A-Za-z](?=[./])|^.*\/\.\/|^[-+_]+(?=.*[./])/.exec(token)?.[0];
  const starts = prefix ? [index + prefix.length] : [];
  return token.startsWith("//") ? starts : [index, ...starts];
}

function endsIn(text: string, token: string, index: number): number[] {
  const end = index + token.length;
  if (!CLOSES.test(token) || text[end] === "/") return [];
  // Before the dash of grep's context rows, and before the end of a sentence or of emphasis.
  const ends = [...token.matchAll(/-\d+(?=-)|(?<=\.[a-z]{1,4})[-_]|(?<![.…])[.…]+$/g)].map(
    (cut) => index + cut.index,
  );
  return /[.…]$/.test(token) ? ends : [...ends, end];
}

/**
 * The ways to read `from..to`. A wrap may have cut a word, or may have taken the place of a space.
 */
function spansAt(block: TextBlock, from: number, to: number): Span[] {
  const { text } = block.mapped;
  const pieces = text.slice(from, to).split("\n");
  const bounds: Bounds = {
    quoted: isQuoted(text, from, to),
    endsColumn: pieces.length === 1 && endsColumn(text, to),
  };
  const names = [pieces.join("")];
  let lineEnds = 0;
  let offset = from - 1;
  pieces.slice(0, -1).forEach((piece, index) => {
    offset += piece.length + 1;
    const lineBreak = block.breaks.get(offset);
    // A complete file name with room after it is very unlikely to go on in the next line.
    if (lineBreak?.looksLikeLineEnd) lineEnds += EXTENSION.test(piece) ? MAX_PENALTY : 1;
    else names.push(`${pieces.slice(0, index + 1).join("")} ${pieces.slice(index + 1).join("")}`);
  });
  return names.flatMap((name) => {
    const penalty = penaltyOf(name, bounds) + (pieces.length - 1) / 2 + lineEnds * 4;
    return penalty <= MAX_PENALTY
      ? [{ from, to, name, penalty, crossesLineEnd: lineEnds > 0 }]
      : [];
  });
}

interface Bounds {
  quoted: boolean;
  endsColumn: boolean;
}

function isQuoted(text: string, from: number, to: number): boolean {
  const closer = CLOSER[text.charAt(from - 1)];
  return closer !== undefined && closer === text[to] && !text.slice(from, to).includes(closer);
}

function penaltyOf(name: string, { quoted, endsColumn }: Bounds): number {
  const plain = name.replace(NOTATION, "x");
  if (NEVER_INSIDE.test(plain) || !/[\p{L}\p{N}]/u.test(plain)) return Infinity;
  const words = plain.split(/\s/);
  const spaces = words.length - 1;
  const marks = plain.match(MARK)?.length ?? 0;
  const brackets = plain.match(/[([{@]/g)?.length ?? 0;
  if (!isBalanced(plain)) return Infinity;
  if (spaces + marks === 0) return brackets + (plain.match(SCRIPT_CHANGE)?.length ?? 0) * 4;
  if (quoted) return 1;
  const wholeNames = words.slice(0, -1).filter((word) => EXTENSION.test(word)).length;
  const likely =
    EXTENSION.test(plain) ||
    (marks + wholeNames === 0 && spaces <= 3 && (endsColumn || plain.includes("/"))) ||
    (spaces === 0 && plain.includes("/") && !plain.includes(":"));
  return likely ? 2 * spaces + 3 * marks + brackets + 6 * wholeNames : Infinity;
}

function isBalanced(name: string): boolean {
  let depth = 0;
  for (const character of name) {
    if ("([{".includes(character)) depth++;
    else if (")]}".includes(character) && --depth < 0) return false;
  }
  return depth === 0;
}
