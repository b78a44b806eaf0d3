/**
 * Tells a document's HTML from text that only looks like it, such as `Vec<String>` or "the <title>
 * of a page". A browser would hide the first, and all that follows the second. So a tag counts as
 * HTML only if it is allowed and is closed, or needs no closing. Any other is shown as text.
 */

import type { MarkedExtension, Tokens } from "marked";
import { ALLOWED_TAGS, codeBlock, escapeHtml } from "./html";

/** A browser's parser slows down with each tag that is open. */
const MAX_DEPTH = 100;
const TAG =
  /<\/?([a-z][a-z\d-]*)(?:\s+[a-z_:][\w.:-]*(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'=<>`]+))?)*\s*\/?>/iy;
const CODE_BLOCK = /^ {0,3}<(script|style|textarea)\b/i;

/** Tags that need no closing, and what shows that one is meant as HTML. */
const STANDS_ALONE: Record<string, RegExp | undefined> = {
  a: /^<a\s+(?:name|id)\s*=\s*(?:"[^"]*"|'[^']*'|\S+)\s*\/?>$/i,
  br: /^<\/?br\s*(?:clear=\S+\s*)?\/?>/,
  col: /=/,
  hr: /^<hr\s*\/?>|=/,
  img: /\ssrc\s*=/i,
  input: /\stype\s*=\s*["']?checkbox/i,
  p: /=/,
  source: /\ssrcset\s*=/i,
  wbr: /^<wbr/,
};
/** Tags whose closing may be left out, and the tag that then closes them. */
const CLOSED_BY: Record<string, RegExp | undefined> = {
  ...Object.fromEntries(
    ["thead", "tbody", "tfoot", "tr", "th", "td"].map((name) => [
      name,
      /^t(?:able|head|body|foot|r)$/,
    ]),
  ),
  li: /^[ou]l$/,
  dt: /^dl$/,
  dd: /^dl$/,
  p: /^(?:div|details|blockquote|section|center)$/,
};

interface Tag {
  name: string;
  written: string;
  /** Set once the tag is known to be HTML: 1 if it opens a pair, -1 if it closes one, or else 0. */
  nests?: number;
}

/** The tags of one document. Whether one is closed is known only at the end, in `resolve`. */
export class RawHtml {
  readonly #tags: Tag[] = [];
  readonly #open: Tag[] = [];
  /** How many tags of each name are open, so that a stray closing tag needs no search. */
  readonly #counts = new Map<string, number>();

  readonly extension: MarkedExtension = {
    tokenizer: {
      html(source) {
        if (!/^ {0,3}</.test(source)) return undefined;
        const start = source.indexOf("<");
        const isHtml =
          commentEnd(source, start) || ALLOWED_TAGS.includes(tagAt(source, start).name);
        if (isHtml) return false;
        const name = CODE_BLOCK.exec(source)?.[1];
        const raw = name && this.rules.block.html.exec(source)?.[0];
        if (!raw || !raw.toLowerCase().includes(`</${name.toLowerCase()}>`)) return undefined;
        return { type: "html", raw, text: raw, block: true, pre: true };
      },
      // The parser's own rule stops escaping text after a tag such as `<script>`.
      tag(source) {
        if (source[0] !== "<") return undefined;
        const { name, written } = tagAt(source, 0);
        const raw = written || source.slice(0, commentEnd(source, 0));
        if (!raw) return undefined;
        const { state } = this.lexer;
        if (name === "a") state.inLink = raw[1] !== "/" && source.includes("</a>");
        return { type: "html", raw, text: raw, block: false, inLink: false, inRawBlock: false };
      },
    },
    renderer: {
      html: ({ text, block }: Tokens.HTML | Tokens.Tag) =>
        block && CODE_BLOCK.test(text) ? codeBlock(text.trimEnd(), "html") : this.mark(text),
    },
  };

  /** Puts each tag, or its text, in the place that was marked for it in the parser's output. */
  resolve(html: string): string {
    let depth = 0;
    return html.replace(/\0(\d+)\0/g, (_, index: string) => {
      const { name, written, nests } = this.#tags[Number(index)] as Tag;
      depth += nests ?? 0;
      if (depth > MAX_DEPTH)
        throw new Error(`Its HTML is nested more than ${MAX_DEPTH} tags deep.`);
      if (nests !== undefined) return written;
      if (!STANDS_ALONE[name]?.test(written)) return escapeHtml(written);
      return name === "a" ? `${written}</a>` : written;
    });
  }

  /** Marks the place of each allowed tag in a piece of the document's HTML, and escapes any other. */
  mark(html: string): string {
    const lastCommentEnd = html.lastIndexOf("-->");
    let marked = "";
    let done = 0;
    for (let at = html.indexOf("<"); at >= 0; at = html.indexOf("<", done)) {
      marked += html.slice(done, at);
      const end = at < lastCommentEnd ? commentEnd(html, at) : 0;
      const tag = tagAt(html, at);
      done = end || at + (tag.written.length || 1);
      const written = escapeHtml(html.slice(at, done));
      if (end) marked += `<span class="comment">${written}</span>`;
      else marked += ALLOWED_TAGS.includes(tag.name) ? this.#add(tag) : written;
    }
    return marked + html.slice(done);
  }

  #add(tag: Tag): string {
    if (tag.written[1] === "/") this.#close(tag);
    else if (!/^(?:br|col|hr|img|input|source|wbr)$/.test(tag.name)) {
      this.#open.push(tag);
      this.#count(tag, 1);
    }
    return `\0${this.#tags.push(tag) - 1}\0`;
  }

  #close(closing: Tag): void {
    if (!this.#counts.get(closing.name)) return;
    closing.nests = -1;
    const at = this.#open.findLastIndex(({ name }) => name === closing.name);
    for (const [index, tag] of this.#open.splice(at).entries()) {
      this.#count(tag, -1);
      if (index === 0) tag.nests = 1;
      else if (CLOSED_BY[tag.name]?.test(closing.name)) tag.nests = 0;
    }
  }

  #count({ name }: Tag, by: number): void {
    this.#counts.set(name, (this.#counts.get(name) ?? 0) + by);
  }
}

/** Applies the same rule to a whole text of HTML. */
export function htmlWithText(html: string): string {
  const tags = new RawHtml();
  return tags.resolve(tags.mark(html.replaceAll("\0", "\ufffd")));
}

function tagAt(text: string, at: number): Tag {
  TAG.lastIndex = at;
  const [written = "", name = ""] = TAG.exec(text) ?? [];
  return { name: name.toLowerCase(), written };
}

/** Where the comment that begins at `at` ends, or 0 if there is no closed one. */
function commentEnd(text: string, at: number): number {
  const end = text.startsWith("<!--", at) ? text.indexOf("-->", at + 2) : -1;
  return end < 0 ? 0 : end + 3;
}
