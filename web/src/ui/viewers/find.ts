/** Finds what a user typed in the text of a rendered file. */

/** Each match may be drawn, so there can't be very many. */
export const MAX_MATCHES = 2000;

/** The characters `from..to` of a text. */
export interface Span {
  from: number;
  to: number;
}

/**
 * Capitals in the query make case matter. A space also matches a line end, and after a colon or a
 * comma it may be missing, since formatted JSON shows spaces there that the file needn't have.
 */
export function findSpans(text: string, query: string): Span[] {
  if (!query.trim()) return [];
  const forms = new Set([query, query.normalize("NFC"), query.normalize("NFD")]);
  const literals = [...forms].map((form) =>
    form
      .replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")
      .replace(/([:,])\s+(?=\S)/g, "$1\\s*")
      .replace(/\s+/g, "(?<!\\s)\\s+"),
  );
  const pattern = new RegExp(literals.join("|"), query === query.toLowerCase() ? "gi" : "g");
  const spans: Span[] = [];
  for (const { index, 0: found } of text.matchAll(pattern)) {
    if (spans.push({ from: index, to: index + found.length }) === MAX_MATCHES) break;
  }
  return spans;
}
