/** Finds the formulas in Markdown. They come out as code in the language "math", for `typeset`. */

import type { MarkedExtension, Token, Tokens } from "marked";
import { escapeHtml } from "./html";

/** Each captures the TeX. */
const BLOCKS = [
  /^ {0,3}\$\$((?:(?!\$\$|\n\n)[^])+)\$\$[ \t]*(?:\n+|$)/,
  /^ {0,3}\\\[[ \t]*\n((?:(?!\n\n)[^])+?)\n *\\\][ \t]*(?:\n+|$)/,
  /^ {0,3}(\\begin\{([a-z]+\*?)\}(?:(?!\n\n)[^])+?\\end\{\2\})[ \t]*(?:\n+|$)/,
];
const BLOCK_IN_PARAGRAPH = /^(?:.+\n){1,20}?(?= {0,3}(?:\$\$|\\\[ *\n|\\begin\{))/;

/**
 * Prices and shell variables must stay text: `$5 and $10`, `$HOME/$USER`, `${a}${b}`, `kill $$`.
 * So the dollars must hug the formula, and no word or bracket may follow the last.
 */
const INLINE = [/^\$`([^`\n]+)`\$/, /^\$(?![\s$])((?:\\.|[^\\$`])+)(?<![\s("'])\$(?![\w$({])/];
const DISPLAYED = /^\$\$(?=\S|[^$]*[\\=^_])([^$`]+)\$\$(?![\w$])/;

/** `$…$`, `$$…$$`, and TeX's own forms when they stand on lines of their own. */
export const FORMULAS: MarkedExtension = {
  extensions: [
    {
      name: "formulaBlock",
      level: "block",
      start: (source) => BLOCK_IN_PARAGRAPH.exec(source)?.[0].length,
      tokenizer(source: string): Tokens.Generic | undefined {
        const [raw, text] = firstMatch(BLOCKS, source);
        return raw ? { type: "code", raw, lang: "math", text: text?.trim() } : undefined;
      },
    },
    {
      name: "formula",
      level: "inline",
      start: (source) => source.indexOf("$"),
      tokenizer(source: string, before: Token[]): Tokens.Generic | undefined {
        const followsWord = /[\w$]/.test(before.at(-1)?.raw.at(-1) ?? "");
        if (!source.startsWith(followsWord ? "$$" : "$")) return undefined;
        const [raw, text] = firstMatch([DISPLAYED, ...INLINE], source);
        return raw ? { type: "formula", raw, text } : undefined;
      },
      renderer({ raw, text }: Tokens.Generic): string {
        const language = raw.startsWith("$$") ? "displaymath" : "math";
        return `<code class="language-${language}">${escapeHtml(text as string)}</code>`;
      },
    },
  ],
};

function firstMatch(patterns: RegExp[], source: string): string[] {
  return patterns.map((pattern) => pattern.exec(source)).find(Boolean) ?? [];
}
