/** Finds the web addresses in a block of text. */

import type { TextBlock } from "./text-blocks";

const URL_RUN = /\bhttps?:\/\/[^\s<>"'`\u2500-\u259f\u3000-\u303f\uff00-\uffef]+/gi;
const CONTINUATION = /^\n[\w%&=?#/.:+~@,;-]+/;

/** Each valid address, and where it is in the block. */
export function findUrls({
  mapped,
  breaks,
}: TextBlock): { url: string; from: number; to: number }[] {
  const { text } = mapped;
  return [...text.matchAll(URL_RUN)].flatMap(({ 0: run, index: from }) => {
    let to = from + run.length;
    // Unlike a path, an address can't be looked up, so it goes on only after a row that is full.
    while (breaks.get(to)?.fillsWidth) {
      const more = CONTINUATION.exec(text.slice(to));
      if (!more) break;
      to += more[0].length;
    }
    const shown = trimPunctuation(text.slice(from, to));
    const url = shown.replaceAll("\n", "");
    return URL.canParse(url) ? [{ url, from, to: from + shown.length }] : [];
  });
}

function trimPunctuation(url: string): string {
  const unopened = (open: string, close: string) =>
    url.split(close).length - url.split(open).length;
  const spare: Record<string, number> = { ")": unopened("(", ")"), "]": unopened("[", "]") };
  let end = url.length;
  for (; ; end--) {
    const last = url.charAt(end - 1);
    const count = spare[last] ?? 0;
    if (count > 0) spare[last] = count - 1;
    else if (!/[.,;:!?*\n]/.test(last)) return url.slice(0, end);
  }
}
