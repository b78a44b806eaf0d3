/** Spells out the characters that would otherwise hide text, or change the order in which it reads. */

/** Controls, format characters, blanks that pass for a space, and whatever else draws nothing. */
const INVISIBLE = /(?![\t\n ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/u
  .source;
/** An emoji's own selector and joiner hide nothing. */
const EMOJI =
  /\p{Extended_Pictographic}\p{Emoji_Modifier}?\ufe0f?(?:\u200d(?=\p{Extended_Pictographic}))?/u
    .source;
const EMOJI_OR_INVISIBLE = new RegExp(`(${EMOJI})|${INVISIBLE}`, "gu");
const NAMES: Record<string, string> = { "\r": "CR", "\x1b": "ESC" };

/** Splits revealed text so that the odd pieces are the spelled-out characters. */
export const REVEALED = /(‹(?:CR|ESC|U\+[\dA-F]{4,6})›)/;

/** Ordinary writing needs these: other spaces, soft hyphens, joiners, direction marks, selectors. */
const PART_OF_WRITING = /[\p{Zs}\u00ad\u200c-\u200f]|\p{Variation_Selector}/u;

/** Like `reveal`, for text that is only read. Line ends and what writing needs stay as they are. */
export function revealInProse(text: string): string {
  return reveal(text.replaceAll("\r\n", "\n"), PART_OF_WRITING);
}

/** Replaces each such character with its name, as in `‹U+202E›`, unless it is `kept`. */
export function reveal(text: string, kept?: RegExp): string {
  return text.replace(EMOJI_OR_INVISIBLE, (found, emoji?: string) => {
    if (emoji || kept?.test(found)) return found;
    const code = found.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
    return `‹${NAMES[found] ?? `U+${code}`}›`;
  });
}
