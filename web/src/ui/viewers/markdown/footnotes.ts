/** Footnotes, as on GitHub. One that nothing refers to is listed too. */

import type { MarkedExtension, Token } from "marked";
import { escapeHtml } from "./html";

const DEFINITION =
  /^ {0,3}\[\^([^\]\s]{1,100})\]:[ \t]*(.*(?:\n(?![ \t]*$| {0,3}(?:\[\^|#|```|[-*>] )).*$|(?:\n[ \t]*)*\n(?: {4}|\t).*)*)\n*/my;
const IN_PARAGRAPH = /^(?:.+\n){1,20}?(?=\[\^[^\]\s]{1,100}\]:)/;
const REFERENCE = /^\[\^([^\]\s]{1,100})\]/;

/** The footnotes of one document. */
export class Footnotes {
  readonly #defined = new Set<string>();
  /** By label, in the order of their first references. */
  readonly #numbers = new Map<string, number>();
  readonly #notes = new Map<string, string>();
  readonly extension: MarkedExtension;

  constructor() {
    const [defined, numbers, notes] = [this.#defined, this.#numbers, this.#notes];
    this.extension = {
      extensions: [
        {
          name: "footnote",
          level: "block",
          start: (source) => IN_PARAGRAPH.exec(source)?.[0].length,
          tokenizer(source) {
            DEFINITION.lastIndex = 0;
            const [raw, written = "", text = ""] = DEFINITION.exec(source) ?? [];
            if (!raw) return undefined;
            const label = written.toLowerCase();
            defined.add(label);
            const tokens = this.lexer.blockTokens(text.replace(/^(?: {4}|\t)/gm, ""));
            return { type: "footnote", raw, label, tokens };
          },
          renderer({ label, tokens }) {
            const html = this.parser.parse(tokens as Token[]);
            notes.set(label as string, (notes.get(label as string) ?? "") + html);
            return "";
          },
        },
        {
          name: "footnoteReference",
          level: "inline",
          tokenizer(source) {
            const [raw, label = ""] = REFERENCE.exec(source) ?? [];
            if (!raw || !defined.has(label.toLowerCase())) return undefined;
            return { type: "footnoteReference", raw, label: label.toLowerCase() };
          },
          renderer(token) {
            const label = token.label as string;
            if (!numbers.has(label)) numbers.set(label, numbers.size + 1);
            const number = numbers.get(label);
            return `<sup class="footnote"><a id="fnref-${number}" href="#fn-${number}">[${number}]</a></sup>`;
          },
        },
      ],
    };
  }

  /** The HTML of the list. Call it after the document has been rendered. */
  list(): string {
    const items = [...new Set([...this.#numbers.keys(), ...this.#notes.keys()])].map((label) => {
      const number = this.#numbers.get(label);
      const note = this.#notes.get(label) ?? "";
      if (!number) return `<li><small>[^${escapeHtml(label)}]</small>${note}</li>\n`;
      const back = ` <a href="#fnref-${number}" title="Back to the text">↩\ufe0e</a>`;
      return `<li id="fn-${number}">${note.replace(/(<\/p>\n)?$/, `${back}$1`)}</li>\n`;
    });
    return items.length > 0 ? `<ol class="footnotes">${items.join("")}</ol>` : "";
  }
}
