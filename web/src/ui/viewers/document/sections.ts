/** A document's headings, and the places in it that a link can lead to. */

import { decodePercents } from "../../../model/paths/variants";

/** The headings of a document, in order. */
export function headingsOf(article: HTMLElement): HTMLElement[] {
  return [...article.querySelectorAll<HTMLElement>("h1, h2, h3, h4, h5, h6")];
}

/** The words of a heading, with the source of a formula in place of its drawing. */
export function titleOf(heading: HTMLElement): string {
  const copy = heading.cloneNode(true) as HTMLElement;
  for (const drawn of copy.querySelectorAll("[data-drawn]")) drawn.remove();
  return copy.textContent.trim() || (copy.querySelector("img")?.alt ?? "");
}

/** The element that a link's `#fragment` names: by its `id` or `name`, or as GitHub names headings. */
export function findAnchor(article: HTMLElement, fragment: string): Element | undefined {
  const anchor = decodePercents(fragment)
    .toLowerCase()
    .replace(/^user-content-/, "");
  const named = article.querySelector(`[data-anchor="${CSS.escape(anchor)}"]`);
  if (named) return named;
  const uses = new Map<string, number>();
  const heading = headingsOf(article).find((heading) => {
    const slug = slugOf(titleOf(heading));
    const earlier = uses.get(slug) ?? 0;
    uses.set(slug, earlier + 1);
    return (earlier ? `${slug}-${earlier}` : slug) === slugOf(anchor);
  });
  return heading ?? (anchor === "" || anchor === "top" ? article : undefined);
}

function slugOf(words: string): string {
  const kept = words
    .normalize()
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N} _-]|\ufe0f/gu, "");
  return kept.replaceAll(" ", "-");
}
