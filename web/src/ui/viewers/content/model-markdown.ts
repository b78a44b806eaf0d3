/** Turns the Markdown that a model wrote into HTML in which nothing is hidden or disguised. */

import { Marked, Renderer, type Tokens } from "marked";
import { reveal, revealInProse } from "./invisible";

const escape = (text: string): string =>
  text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

const markdown = new Marked({
  // Agents write for a terminal, where a line end is a line end.
  breaks: true,
  // Without these, `Vec<String>` would be taken for a tag.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    def: ({ raw }) => `<p>${escape(raw)}</p>`,
    // The words after a fence's language, and the cells beyond a table's header, would be dropped.
    code(token) {
      const [block, info = ""] = [new Renderer().code(token), token.lang];
      return /\s/.test(info) ? `<p><small>${escape(info)}</small></p>${block}` : block;
    },
    table: ({ header, raw }) =>
      raw.split("\n").some((row) => cellsIn(row) > header.length) && asWritten(raw),
    image: (image) => link(image, escape(`Image: ${image.text}`)),
    link(token) {
      return link(token, this.parser.parseInline(token.tokens));
    },
  },
});

/** The result must still be sanitised, because a link can have any scheme. */
export function modelMarkdownToHtml(source: string): string {
  return markdown.parse(source, { async: false });
}

/** A link whose label isn't its target is followed by the target, which is what a tap opens. */
function link({ href, text, title }: Tokens.Link | Tokens.Image, label: string): string {
  // The parsed form spells out a host that only looks like another.
  const target = /^https?:/i.test(href) && URL.canParse(href) ? new URL(href).href : href;
  const anchor = (html: string): string => `<a href="${escape(target)}">${html}</a>`;
  const same = [text, `${text}/`, `mailto:${text}`].includes(target);
  const more = [!same && target, title].filter(Boolean).join(" ");
  return more ? `${anchor(label)}<small> (${escape(more)})</small>` : anchor(label);
}

const asWritten = (source: string): string => `<pre><code>${escape(source.trim())}</code></pre>`;

const cellsIn = (row: string): number =>
  row
    .replace(/\\./g, "x")
    .trim()
    .replace(/^\||\|$/g, "")
    .split("|").length;

/** Spells out invisible characters. It takes the parsed form, since `&#x202e;` is one too. */
export function revealIn(rendered: DocumentFragment): void {
  const walker = document.createTreeWalker(rendered, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode as Text;
    node.data = (node.parentElement?.closest("code") ? reveal : revealInProse)(node.data);
  }
}
