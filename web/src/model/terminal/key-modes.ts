/** How a program has asked for keys with modifiers to be reported, and what Enter then sends. */

import type { IParser } from "@xterm/xterm";

/** The flags of the kitty keyboard protocol under which Enter with a modifier has its own code. */
const KITTY_REPORTS_ENTER = 0b1011;

/** The modifiers of a key press. */
export type Modifiers = Pick<KeyboardEvent, "shiftKey" | "altKey" | "ctrlKey">;

/** Follows the output of one terminal. xterm.js doesn't know modifyOtherKeys. */
export class KeyModes {
  /** The flags of the kitty keyboard protocol, as the session reports them. */
  kittyFlags = 0;
  #modifyOtherKeys = false;

  constructor(parser: IParser) {
    parser.registerCsiHandler({ prefix: ">", final: "m" }, ([resource, level]) => {
      if (resource === 4 || !resource) this.#modifyOtherKeys = Boolean(level);
      return true;
    });
    parser.registerCsiHandler({ prefix: ">", final: "n" }, ([resource]) => {
      if (resource === 4) this.#modifyOtherKeys = false;
      return true;
    });
    parser.registerEscHandler({ final: "c" }, () => {
      this.kittyFlags = 0;
      this.#modifyOtherKeys = false;
      return false;
    });
  }

  /** What Enter sends with Shift or Ctrl. Undefined where xterm.js's own sequence is right. */
  enter({ shiftKey, altKey, ctrlKey }: Modifiers): string | undefined {
    if (!shiftKey && !ctrlKey) return undefined;
    const modifiers = 1 + (shiftKey ? 1 : 0) + (altKey ? 2 : 0) + (ctrlKey ? 4 : 0);
    if (this.kittyFlags & KITTY_REPORTS_ENTER) return `\x1b[13;${modifiers}u`;
    if (this.#modifyOtherKeys) return `\x1b[27;${modifiers};13~`;
    // This is Alt+Enter, which coding agents take for a new line.
    return shiftKey ? "\x1b\r" : undefined;
  }
}
