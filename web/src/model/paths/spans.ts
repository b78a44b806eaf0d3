/** Cuts a flow into every span that could be a path. Most are wrong: the file system decides. */

import type { Flow } from "./text-blocks";

export interface Span {
  from: number;
  to: number;
  /** The span's text, with its line breaks taken out. */
  name: string;
  /** 0 for an ordinary word. It rises with each thing that few paths hold. */
  oddness: number;
  /** It crosses a line break that doesn't look like a wrap. */
  doubtful: boolean;
}

/** Short and with a letter, as in `.rs`, `.7z` and `.dockerignore`, but not `1.25`. */
export const EXTENSION = /\.\d*[a-z][a-z\d]{0,14}$/i;

const MAX_ODDNESS = 14;
const MAX_ATOMS = 16;
const MAX_BREAKS = 12;
const MAX_LENGTH = 1024;

const UNSPACED_SCRIPT = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
const ORDINARY = String.raw`\p{L}\p{N}\p{M}_./~+%$…\\\-`;
/** Spans begin and end between atoms. Scripts without spaces run right up to a path. */
const ATOM = new RegExp(
  `[${UNSPACED_SCRIPT}]+|(?:(?![${UNSPACED_SCRIPT}])[${ORDINARY}])+|[^]`,
  "gu",
);
const OPENS = new RegExp(`^[${ORDINARY}([{@]`, "u");
const CLOSES = new RegExp(`^[${ORDINARY})\\]}]`, "u");
const MARK = new RegExp(`[^${ORDINARY}()[\\]{}@\\s]`, "gu");
const SCRIPT_CHANGE = new RegExp(`[${UNSPACED_SCRIPT}][a-z]`, "giu");
const STOPS = ['"', "`", "<", "|", "*"];
const NEVER_INSIDE = /\s\s|\s[~.]*\//;
/** Parts of a name that are notation, and so aren't held against it. */
const NOTATION = /^file:\/\/|\{[^{}]* => [^{}]*\}|\\./g;
const CLOSER: Record<string, string> = { '"': '"', "'": "'", "`": "`", "‘": "’", "“": "”" };

export function findSpans(flow: Flow): Span[] {
  const { text } = flow.excerpt;
  const atoms = [...text.matchAll(ATOM)].map(({ 0: atom, index }) => ({
    atom,
    index,
    ends: endsIn(text, atom, index),
  }));
  return atoms.flatMap(({ atom, index }, first) =>
    startsIn(text, atom, index).flatMap((from) =>
      spansFrom(flow, from, atoms.slice(first, first + MAX_ATOMS + 2 * MAX_BREAKS)),
    ),
  );
}

/** Most runs of words are turned down here, before any of them is looked at closely. */
function spansFrom(flow: Flow, from: number, atoms: { atom: string; ends: number[] }[]): Span[] {
  const { text } = flow.excerpt;
  const spans: Span[] = [];
  let [budget, breaks] = [MAX_ATOMS, 0];
  let marked = text.charAt(from - 1) in CLOSER;
  let [spaced, dotted] = [false, false];
  for (const { atom, ends } of atoms) {
    if (atom === "\n") budget++;
    if (atom === "\n" ? ++breaks > MAX_BREAKS : budget-- === 0) break;
    if (STOPS.includes(atom)) break;
    if (atom === " ") [spaced, dotted] = [true, false];
    dotted ||= atom.includes(".");
    marked ||= atom.includes("/") || atom.includes("\\");
    for (const to of ends) {
      const possible = !spaced || dotted || marked || endsColumn(text, to);
      if (possible && from < to && to - from <= MAX_LENGTH) spans.push(...readings(flow, from, to));
    }
  }
  return spans;
}

/** Nothing follows closely, as with the names that `ls` prints. */
function endsColumn(text: string, at: number): boolean {
  return at === text.length || text[at] === "\n" || text.startsWith("  ", at);
}

function startsIn(text: string, atom: string, index: number): number[] {
  if (!OPENS.test(atom) || text[index - 1] === "/") return [];
  // After a compiler's flag, a bundler's root, a diff's sign, or the start of emphasis.
  const prefix = /^-[A-Za-z](?=[./])|^.*\/\.\/|^[-+_]+(?=.*[./])/.exec(atom)?.[0];
  const starts = prefix ? [index + prefix.length] : [];
  return atom.startsWith("//") ? starts : [index, ...starts];
}

function endsIn(text: string, atom: string, index: number): number[] {
  const end = index + atom.length;
  if (!CLOSES.test(atom) || text[end] === "/") return [];
  // Before the dash of grep's context rows, and before the end of a sentence or of emphasis.
  const ends = [...atom.matchAll(/-\d+(?=-)|(?<=\.[a-z]{1,4})[-_]|(?<![.…])[.…]+$/g)].map(
    (cut) => index + cut.index,
  );
  return /[.…]$/.test(atom) ? ends : [...ends, end];
}

/** A wrap hides nothing when it cut a word, and one space when it fell between two. */
function readings(flow: Flow, from: number, to: number): Span[] {
  const { text } = flow.excerpt;
  const pieces = text.slice(from, to).split("\n");
  const bounds: Bounds = {
    quoted: isQuoted(text, from, to),
    endsColumn: pieces.length === 1 && endsColumn(text, to),
  };
  const names = [pieces.join("")];
  let doubtful = 0;
  let offset = from - 1;
  pieces.slice(0, -1).forEach((piece, index) => {
    offset += piece.length + 1;
    const lineBreak = flow.breaks.get(offset);
    // A whole name above the break, with room to spare, was hardly cut off.
    if (lineBreak?.doubtful) doubtful += EXTENSION.test(piece) ? MAX_ODDNESS : 1;
    else names.push(`${pieces.slice(0, index + 1).join("")} ${pieces.slice(index + 1).join("")}`);
  });
  return names.flatMap((name) => {
    const oddness = judge(name, bounds) + (pieces.length - 1) / 2 + doubtful * 4;
    return oddness <= MAX_ODDNESS ? [{ from, to, name, oddness, doubtful: doubtful > 0 }] : [];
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

function judge(name: string, { quoted, endsColumn }: Bounds): number {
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
