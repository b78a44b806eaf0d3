/** A previewed page's console errors and failed requests. */

import { signal } from "@preact/signals";

/** One problem, however often it has come. */
export interface Problem {
  text: string;
  count: number;
  /** How many requests the preview had made when it last came. */
  at: number;
}

/** Together they fit into a message. */
export const MAX_PROBLEMS = 30;
const MAX_CHARACTERS = 1000;

/** Keeps the latest problems. The page writes their text, so it is made harmless for a terminal. */
export class Problems {
  readonly list = signal<Problem[]>([]);

  add(raw: string, at: number): void {
    const plain = raw
      .slice(0, MAX_CHARACTERS)
      .replace(/\x1b\[[\d;]*m/g, "")
      .replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, "")
      .trim();
    if (!plain) return;
    const text = raw.length > MAX_CHARACTERS ? `${plain}…` : plain;
    const list = this.list.peek();
    const same = list.find((problem) => problem.text === text);
    this.list.value = same
      ? list.map((each) => (each === same ? { text, count: same.count + 1, at } : each))
      : [...list, { text, count: 1, at }].slice(-MAX_PROBLEMS);
  }

  /** Drops those that came before the request with this number, or all. */
  clear(before = Infinity): void {
    this.list.value = this.list.peek().filter(({ at }) => at >= before);
  }

  /** The list as a message for an agent. Indentation keeps the page's words apart from the user's. */
  report(address: string): string {
    const items = this.list.peek().map(({ text, count }) => {
      const times = count > 1 ? `(${count} times) ` : "";
      return `- ${times}${text.replaceAll("\n", "\n  ")}`;
    });
    return [`The browser reports these errors at ${address}:`, ...items].join("\n");
  }
}
