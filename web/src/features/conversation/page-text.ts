/** The text of some elements as one string, which can map its offsets back to the page. */

const BLOCKS = "p, div, pre, li, td, th, h1, h2, h3, h4, h5, h6";

/** The part `from..to` of a text node. */
export interface TextPiece {
  node: Text;
  from: number;
  to: number;
}

/** It describes the page as it was when it was made. */
export class PageText {
  text = "";
  readonly #nodes: { node: Text; start: number; end: number }[] = [];

  /** Elements that match `skip` are left out. With `backticks`, inline code gets them back. */
  constructor(
    roots: Iterable<Element>,
    private readonly options: { skip?: string; backticks?: boolean } = {},
  ) {
    for (const root of roots) {
      this.#read(root);
      this.text += "\n";
    }
  }

  /** Where `from..to` of the text is on the page, in order. */
  pieces(from: number, to: number): TextPiece[] {
    return this.#nodes
      .filter(({ start, end }) => start < to && from < end)
      .map(({ node, start, end }) => ({
        node,
        from: Math.max(from, start) - start,
        to: Math.min(to, end) - start,
      }));
  }

  #read(node: Node): void {
    if (node instanceof Text) {
      const start = this.text.length;
      this.text += node.data;
      this.#nodes.push({ node, start, end: this.text.length });
    } else if (node instanceof Element) {
      const { skip, backticks } = this.options;
      if (skip && node.matches(skip)) return void (this.text += "\n");
      const quote = backticks && node.matches(":not(pre) > code") ? "`" : "";
      this.text += quote;
      for (const child of node.childNodes) this.#read(child);
      this.text += node.matches(BLOCKS) ? "\n" : quote;
    }
  }
}
