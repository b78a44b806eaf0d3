/** Which HTML a document may use, and how text is kept from being taken for HTML. */

/** Tags that run nothing, fetch nothing and hide nothing for good. */
export const ALLOWED_TAGS =
  `a abbr b big blockquote br caption center cite code col colgroup dd del details dfn div dl dt
  em figcaption figure font h1 h2 h3 h4 h5 h6 hr i img input ins kbd li mark ol p picture pre q rp
  rt ruby s samp section small source span strike strong sub summary sup table tbody td tfoot th
  thead tr tt u ul var wbr`.split(/\s+/);

/** Makes text safe as the content of an element, or as a quoted attribute. */
export function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** The HTML of a block of code. Words after the language would otherwise be dropped. */
export function codeBlock(text: string, info = ""): string {
  const [language = "", more] = info.split(/\s+/);
  const caption = more ? `<p><small>${escapeHtml(info)}</small></p>` : "";
  const named = language && ` class="language-${escapeHtml(language)}"`;
  return `${caption}<pre><code${named}>${escapeHtml(text.replace(/\n$/, ""))}\n</code></pre>\n`;
}
