/** What a key sends to a terminal, with and without modifiers, and the key bar's sticky modifiers. */

import { signal } from "@preact/signals";

/** The modifiers, in the order in which a key's name lists them. */
export const MODIFIERS = ["ctrl", "alt", "shift"] as const;
/** A modifier that the key bar has a key for. */
export type Modifier = (typeof MODIFIERS)[number];
/** Which modifiers apply to a key. */
export type HeldModifiers = Partial<Record<Modifier, boolean>>;
/** Whether a modifier applies to no key, to the next one, or to all until it is pressed again. */
export type Stickiness = "off" | "once" | "locked";

/** A key with its modifiers. `key` is one character, or a name that `KeyboardEvent.key` uses. */
export interface Chord extends HeldModifiers {
  key: string;
}

const NEXT: Record<Stickiness, Stickiness> = { off: "once", once: "locked", locked: "off" };

/** The last letter of the keys whose sequence depends on the terminal's cursor mode. */
const CURSOR_KEYS: Record<string, string> = {
  ArrowUp: "A",
  ArrowDown: "B",
  ArrowRight: "C",
  ArrowLeft: "D",
  Home: "H",
  End: "F",
};
/** The last letter of the keys that send `ESC O` in either cursor mode. */
const FIRST_FUNCTION_KEYS: Record<string, string> = { F1: "P", F2: "Q", F3: "R", F4: "S" };
/** The keys that send `CSI number ~`. */
const NUMBERED_KEYS: Record<string, number> = {
  Insert: 2,
  Delete: 3,
  PageUp: 5,
  PageDown: 6,
  F5: 15,
  F6: 17,
  F7: 18,
  F8: 19,
  F9: 20,
  F10: 21,
  F11: 23,
  F12: 24,
};
const CHARACTER_KEYS: Record<string, string> = {
  Escape: "\x1b",
  Tab: "\t",
  Enter: "\r",
  Backspace: "\x7f",
};
/** What Ctrl makes of the characters that are not letters, as in xterm. */
const CONTROLS: Record<string, string> = {
  " ": "\0",
  "2": "\0",
  "3": "\x1b",
  "4": "\x1c",
  "5": "\x1d",
  "6": "\x1e",
  "7": "\x1f",
  "8": "\x7f",
  "/": "\x1f",
  "-": "\x1f",
  "?": "\x7f",
  "\x7f": "\b",
};
/** A terminal has no Shift+Enter. Coding agents take `ESC CR` for a new line that doesn't submit. */
const SHIFTED: Record<string, string> = { "\t": "\x1b[Z", "\r": "\x1b\r" };

/** Ctrl, Alt and Shift for a touch screen, where they are tapped before a key and not held. */
export class StickyModifiers {
  readonly ctrl = signal<Stickiness>("off");
  readonly alt = signal<Stickiness>("off");
  readonly shift = signal<Stickiness>("off");

  /** Whether a modifier will apply to the next key. */
  get any(): boolean {
    return MODIFIERS.some((modifier) => this[modifier].peek() !== "off");
  }

  /** One press holds the modifier for a key, a second locks it, a third lets go. */
  press(modifier: Modifier): void {
    this[modifier].value = NEXT[this[modifier].peek()];
  }

  /** The modifiers for the next key, beside its `own`. Those set for one key are released. */
  take(own: HeldModifiers = {}): HeldModifiers {
    const held: HeldModifiers = {};
    for (const modifier of MODIFIERS) {
      const state = this[modifier];
      held[modifier] = own[modifier] || state.peek() !== "off";
      if (state.peek() === "once") state.value = "off";
    }
    return held;
  }
}

/** What a key sends, as in xterm. `applicationMode` is the terminal's cursor mode, DECCKM. */
export function sequenceOf({ key, ...held }: Chord, applicationMode: boolean): string {
  const parameter = 1 + (held.shift ? 1 : 0) + (held.alt ? 2 : 0) + (held.ctrl ? 4 : 0);
  const number = NUMBERED_KEYS[key];
  if (number) return parameter > 1 ? `\x1b[${number};${parameter}~` : `\x1b[${number}~`;
  const letter = CURSOR_KEYS[key] ?? FIRST_FUNCTION_KEYS[key];
  if (!letter) return withModifiers(CHARACTER_KEYS[key] ?? key, held);
  if (parameter > 1) return `\x1b[1;${parameter}${letter}`;
  return (applicationMode || key in FIRST_FUNCTION_KEYS ? "\x1bO" : "\x1b[") + letter;
}

/** Applies the modifiers to the first character of `text`. */
export function withModifiers(text: string, { ctrl, alt, shift }: HeldModifiers): string {
  const first = text.charAt(0);
  let sent = shift ? (SHIFTED[first] ?? first.toUpperCase()) : first;
  if (ctrl && /[@-_a-z]/.test(first)) sent = String.fromCharCode(first.charCodeAt(0) & 0x1f);
  else if (ctrl) sent = CONTROLS[first] ?? sent;
  return (alt ? "\x1b" : "") + sent + text.slice(1);
}
