/** Turns a Markdown file into HTML that leaves none of its words out. */

import { Marked, type MarkedExtension } from "marked";
import { Footnotes } from "./footnotes";
import { FORMULAS } from "./formulas";
import { codeBlock, escapeHtml } from "./html";
import { LIMITS, parseWithinLimits } from "./limits";
import { RawHtml } from "./raw-html";

/** A rule that begins a document is no front matter, so a key must follow it. */
const FRONT_MATTER =
  /^\s*(?:---[ \t]*\n((?:#.*\n|\n){0,20}["']?[\p{L}_][\p{L}\p{N}_ ."'-]*:[^]*?)\n(?:---|\.\.\.)|\+\+\+[ \t]*\n([^]*?)\n\+\+\+)[ \t]*(?:\n|$)/u;
const ALERT = /^\s*<p>\[!(note|tip|important|warning|caution)\][ \t]*(?:\n|<br>|(?=<\/p>))/i;

/** An address that the sanitiser removes, such as `vscode://…`. */
const OTHER_SCHEME = /^(?!https?:|file:)[a-z][a-z\d+-]*:\/\//i;

const RENDERING: MarkedExtension = {
  renderer: {
    link({ href, text, tokens }) {
      if (text === href || !OTHER_SCHEME.test(href)) return false;
      return `${this.parser.parseInline(tokens)}<small> (${escapeHtml(href)})</small>`;
    },
    code: ({ text, lang }) => codeBlock(text, lang),
    blockquote({ tokens }) {
      const body = this.parser.parse(tokens);
      const [marker, written = ""] = ALERT.exec(body) ?? [];
      if (!marker) return `<blockquote>\n${body}</blockquote>\n`;
      const kind = written.toLowerCase();
      const title = `<p><strong>${kind.charAt(0).toUpperCase()}${kind.slice(1)}</strong></p>\n`;
      const rest = `<p>${body.slice(marker.length)}`.replace(/^<p><\/p>/, "");
      return `<blockquote class="alert-${kind}">${title}${rest}</blockquote>\n`;
    },
  },
};

/** The result must still be sanitised. Throws a sentence if the document is over a limit. */
export function markdownToHtml(written: string): string {
  // NUL marks the places that are filled in later.
  const source = written.replace(/\r\n?/g, "\n").replaceAll("\0", "\ufffd");
  const [matter = "", yaml, toml = ""] = FRONT_MATTER.exec(source) ?? [];
  const [rawHtml, footnotes, definitions] = [new RawHtml(), new Footnotes(), new Definitions()];
  const parser = new Marked(
    RENDERING,
    FORMULAS,
    rawHtml.extension,
    footnotes.extension,
    definitions.extension,
    LIMITS,
  );
  const body = parseWithinLimits(parser, source.slice(matter.length)) + footnotes.list();
  const front = codeBlock(yaml ?? toml, yaml ? "yaml" : "toml");
  return (
    (matter && `<div class="front-matter">${front}</div>`) +
    rawHtml.resolve(definitions.resolve(body))
  );
}

/** Shows the link definitions that no link uses: `[TODO]: later` is meant to be read. */
class Definitions {
  readonly #all: { raw: string; href: string }[] = [];
  readonly #used = new Set<string>();

  readonly extension: MarkedExtension = {
    renderer: {
      def: (definition) => `\0def ${this.#all.push(definition) - 1}\0`,
      link: ({ href }) => this.#use(href),
      image: ({ href }) => this.#use(href),
    },
  };

  resolve(html: string): string {
    return html.replace(/\0def (\d+)\0/g, (_, index: string) => {
      const { raw = "", href = "" } = this.#all[Number(index)] ?? {};
      return this.#used.has(href) ? "" : `<p class="comment">${escapeHtml(raw.trim())}</p>\n`;
    });
  }

  /** Returns false, which leaves the rendering to the parser. */
  #use(href: string): false {
    this.#used.add(href);
    return false;
  }
}
