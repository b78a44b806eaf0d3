/** Turns the Markdown that a model wrote into HTML in which nothing is hidden or disguised. */

import { Marked, type Tokens } from "marked";

const escape = (text: string): string =>
  text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

const markdown = new Marked({
  // Agents write for a terminal, where a line end is a line end.
  breaks: true,
  // Without these, `Vec<String>` would be taken for a tag.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    def: ({ raw }) => `<p>${escape(raw)}</p>`,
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
function link({ href, text }: Tokens.Link | Tokens.Image, label: string): string {
  // The parsed form spells out a host that only looks like another.
  const target = /^https?:/i.test(href) && URL.canParse(href) ? new URL(href).href : href;
  const anchor = (html: string): string => `<a href="${escape(target)}">${html}</a>`;
  const same = [text, `${text}/`, `mailto:${text}`].includes(target);
  return same ? anchor(label) : `${anchor(label)}<small> (${escape(target)})</small>`;
}
