/** Turns the Markdown that a model wrote into HTML in which nothing is hidden or disguised. */

import { Marked, type Tokens } from "marked";
import { codeBlock, escapeHtml } from "../markdown/html";
import { LIMITS, parseWithinLimits } from "../markdown/limits";
import { reveal, revealInProse } from "./invisible";

const markdown = new Marked(LIMITS, {
  // Agents write for a terminal, where a line end is a line end.
  breaks: true,
  // Without these, `Vec<String>` would be taken for a tag.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    def: ({ raw }) => `<p>${escapeHtml(raw)}</p>`,
    code: ({ text, lang }) => codeBlock(text, lang),
    image: (image) => link(image, escapeHtml(`Image: ${image.text}`)),
    link(token) {
      return link(token, this.parser.parseInline(token.tokens));
    },
  },
});

/** The result must still be sanitised, because a link can have any scheme. Throws over a limit. */
export function modelMarkdownToHtml(source: string): string {
  return parseWithinLimits(markdown, source);
}

/** A link whose label isn't its target is followed by the target, which is what a tap opens. */
function link({ href, text, title }: Tokens.Link | Tokens.Image, label: string): string {
  // The parsed form spells out a host that only looks like another.
  const target = /^https?:/i.test(href) && URL.canParse(href) ? new URL(href).href : href;
  const anchor = (html: string): string => `<a href="${escapeHtml(target)}">${html}</a>`;
  const same = [text, `${text}/`, `mailto:${text}`].includes(target);
  const more = [!same && target, title].filter(Boolean).join(" ");
  return more ? `${anchor(label)}<small> (${escapeHtml(more)})</small>` : anchor(label);
}

/** Spells out invisible characters. It takes the parsed form, since `&#x202e;` is one too. */
export function revealIn(rendered: DocumentFragment): void {
  const walker = document.createTreeWalker(rendered, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode as Text;
    node.data = (node.parentElement?.closest("code") ? reveal : revealInProse)(node.data);
  }
}
