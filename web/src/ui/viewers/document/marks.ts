/** Marks the matches of a search in a document. Safari 17.0 has no way but to wrap them. */

import { findSpans } from "../find";

/**
 * Replaces the marks in `article`, and returns those of each match: one that spans elements has
 * several. A formula or a diagram is searched by its source, and not by what was drawn from it.
 */
export function markMatches(article: HTMLElement, query: string): HTMLElement[][] {
  clearMarks(article);
  const nodes = textNodesOf(article);
  const spans = findSpans(nodes.map((node) => node.data).join(""), query);
  const marks = spans.map((): HTMLElement[] => []);
  let [start, first] = [0, 0];
  for (let node of nodes) {
    const end = start + node.length;
    for (let index = first, span; (span = spans[index]) && span.from < end; index++) {
      const [from, to] = [Math.max(span.from, start), Math.min(span.to, end)];
      const found = node.splitText(from - start);
      [node, start] = [found.splitText(to - from), to];
      if (span.to <= end) first = index + 1;
      // A line end between two blocks has no place on the page to mark.
      if (!/^\n*$/.test(found.data)) marks[index]?.push(wrap(found));
    }
    start = end;
  }
  return marks;
}

function clearMarks(article: HTMLElement): void {
  const marks = article.querySelectorAll("mark.match");
  for (const mark of marks) mark.replaceWith(...mark.childNodes);
  if (marks.length > 0) article.normalize();
}

function textNodesOf(article: HTMLElement): Text[] {
  const walker = document.createTreeWalker(article, NodeFilter.SHOW_ALL, (node) => {
    if (node instanceof Text) return NodeFilter.FILTER_ACCEPT;
    const drawn = node instanceof HTMLElement && "drawn" in node.dataset;
    return drawn ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_SKIP;
  });
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  return nodes;
}

function wrap(text: Text): HTMLElement {
  const mark = Object.assign(document.createElement("mark"), { className: "match" });
  text.replaceWith(mark);
  mark.append(text);
  return mark;
}
