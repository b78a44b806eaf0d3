/** Keeps the Markdown parser from freezing the page on a pathological document. */

import { Lexer, type Marked, type MarkedExtension, type Token, type Tokens } from "marked";

const MAX_DEPTH = 32;
const MAX_SECONDS = 4;
/**
 * Most slow documents have one huge paragraph, such as a pasted log, so that gets less time. A short
 * one doesn't: it could only run over because the whole page was held up.
 */
const LONG_PARAGRAPH = { chars: 20_000, ms: 500 };
/** A table's short rows are padded to its header, so a little text can ask for very many cells. */
const MAX_CELLS = 100_000;

/** A parser that is given to `parseWithinLimits` must use this extension. */
export const LIMITS: MarkedExtension = {
  extensions: (["block", "inline"] as const).map((level) => ({
    name: `${level}Deadline`,
    level,
    tokenizer(): undefined {
      if (this.lexer instanceof LimitedLexer) this.lexer.checkTime();
    },
  })),
  tokenizer: {
    // The parser would drop the cells beyond the header, so such a table is shown as written.
    table(source) {
      const [raw, header = "", rule = ""] = this.rules.block.table.exec(source) ?? [];
      if (!raw || !/[:|]/.test(rule)) return undefined;
      const [rows, width] = [raw.split("\n"), cellsIn(header)];
      if (width * rows.length <= MAX_CELLS && rows.every((row) => cellsIn(row) <= width)) {
        return false;
      }
      return { type: "code", raw, text: raw.trim() } as Token as Tokens.Table;
    },
  },
};

/** Returns HTML, or throws an error whose message names the limit. */
export function parseWithinLimits(parser: Marked, source: string): string {
  return parser.parser(new LimitedLexer(parser.defaults).lex(source));
}

class LimitedLexer extends Lexer {
  readonly #deadline = performance.now() + MAX_SECONDS * 1000;
  #paragraphDeadline = Infinity;
  #depth = 0;

  checkTime(): void {
    const now = performance.now();
    if (now > this.#paragraphDeadline) throw new Error("A paragraph takes too long to render.");
    if (now > this.#deadline) {
      throw new Error(`This takes more than ${MAX_SECONDS} seconds to render.`);
    }
  }

  override blockTokens<T extends Token[]>(source: string, tokens?: T, clipped?: boolean): T {
    return this.#nested(() => super.blockTokens(source, tokens, clipped) as T);
  }

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    if (this.#depth === 0) {
      const isLong = source.length > LONG_PARAGRAPH.chars;
      this.#paragraphDeadline = isLong ? performance.now() + LONG_PARAGRAPH.ms : Infinity;
    }
    return this.#nested(() => super.inlineTokens(source, tokens));
  }

  #nested<T>(lex: () => T): T {
    if (this.#depth++ > MAX_DEPTH) {
      throw new Error(`This is nested more than ${MAX_DEPTH} levels deep.`);
    }
    const tokens = lex();
    this.#depth--;
    return tokens;
  }
}

const cellsIn = (row: string): number =>
  row
    .replace(/\\./g, "x")
    .trim()
    .replace(/^\||\|$/g, "")
    .split("|").length;
