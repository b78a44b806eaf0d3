/** Combines two edits of one text, if they touch different lines. */

import { diff } from "@codemirror/merge";
import { separatorOf } from "./line-ends";

/** The lines from `from` up to `to` of the original become `text`. */
interface Hunk {
  from: number;
  to: number;
  text: string;
}

/** Past this the diff gets coarser, which can only make two edits seem to overlap. */
const DIFF_LIMITS = { timeout: 500 };
/** Each different line is compared as one character, which must not be half of a pair. */
const MOST_LINES = 0xd800;

/** The original with both edits, or undefined if they change or add to the same place. */
export function combine(original: string, mine: string, theirs: string): string | undefined {
  const afterEnding = new RegExp(`(?<=${separatorOf(original)})`);
  const linesOf = (text: string): string[] => (text ? text.split(afterEnding) : []);
  const letters = new Map<string, string>();
  const spell = (lines: string[]): string =>
    lines
      .map((line) => {
        if (!letters.has(line)) letters.set(line, String.fromCharCode(letters.size));
        return letters.get(line);
      })
      .join("");
  const lines = linesOf(original);
  const hunks = [mine, theirs].map(linesOf).flatMap((edited) =>
    diff(spell(lines), spell(edited), DIFF_LIMITS).map(({ fromA, toA, fromB, toB }): Hunk => ({
      from: fromA,
      to: toA,
      text: edited.slice(fromB, toB).join(""),
    })),
  );
  if (letters.size > MOST_LINES) return undefined;

  let result = "";
  let last: Hunk | undefined;
  for (const hunk of hunks.sort((one, other) => one.from - other.from || one.to - other.to)) {
    if (last?.from === hunk.from && last.to === hunk.to && last.text === hunk.text) continue;
    if (last && collide(last, hunk)) return undefined;
    result += lines.slice(last?.to ?? 0, hunk.from).join("") + hunk.text;
    last = hunk;
  }
  return result + lines.slice(last?.to ?? 0).join("");
}

/** Lines that are added next to a change have no certain order with it. */
function collide(first: Hunk, second: Hunk): boolean {
  const onlyAdds = ({ from, to }: Hunk): boolean => from === to;
  return second.from < first.to || (second.from === first.to && [first, second].some(onlyAdds));
}
