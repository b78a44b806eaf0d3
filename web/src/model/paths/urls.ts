/** Finds the web addresses in a flow. */

import type { Flow } from "./text-blocks";

const URL_RUN = /\bhttps?:\/\/[^\s<>"'`\u2500-\u259f\u3000-\u303f\uff00-\uffef]+/gi;
const CONTINUATION = /^\n[\w%&=?#/.:+~@,;-]+/;

export function findUrls({ excerpt, breaks }: Flow): { url: string; from: number; to: number }[] {
  const { text } = excerpt;
  return [...text.matchAll(URL_RUN)].flatMap(({ 0: run, index: from }) => {
    let to = from + run.length;
    // No file system can confirm a join, so only a row that is full runs on.
    while (breaks.get(to)?.tight) {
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
