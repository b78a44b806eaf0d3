/** What the key bar's keys send, and its sticky modifiers. */

import { signal } from "@preact/signals";

/** A modifier that the key bar has a key for. */
export type Modifier = "ctrl" | "alt";
/** Which modifiers apply to a key. */
export type HeldModifiers = Record<Modifier, boolean>;
/** Whether a modifier applies to no key, to the next one, or to all until it is pressed again. */
export type Stickiness = "off" | "once" | "locked";

/** A key whose sequence ends in this letter: the arrows, Home and End. */
export type CursorKey = "A" | "B" | "C" | "D" | "H" | "F";

const NEXT: Record<Stickiness, Stickiness> = { off: "once", once: "locked", locked: "off" };
const CONTROLS: Record<string, string> = {
  " ": "\0",
  "/": "\x1f",
  "-": "\x1f",
  "?": "\x7f",
  "\x7f": "\b",
};

/** Ctrl and Alt for a touch screen, where they are tapped before a key and not held. */
export class StickyModifiers {
  readonly ctrl = signal<Stickiness>("off");
  readonly alt = signal<Stickiness>("off");

  /** Whether a modifier will apply to the next key. */
  get any(): boolean {
    return this.ctrl.peek() !== "off" || this.alt.peek() !== "off";
  }

  /** One press holds the modifier for a key, a second locks it, a third lets go. */
  press(modifier: Modifier): void {
    this[modifier].value = NEXT[this[modifier].peek()];
  }

  /** The modifiers for the next key. Those that were set for one key are released. */
  take(): HeldModifiers {
    const held = { ctrl: this.ctrl.peek() !== "off", alt: this.alt.peek() !== "off" };
    for (const state of [this.ctrl, this.alt]) if (state.peek() === "once") state.value = "off";
    return held;
  }
}

/** The escape sequence of a cursor key. `applicationMode` is the terminal's DECCKM. */
export function cursorSequence(
  key: CursorKey,
  applicationMode: boolean,
  held: HeldModifiers,
): string {
  const parameter = 1 + (held.alt ? 2 : 0) + (held.ctrl ? 4 : 0);
  if (parameter > 1) return `\x1b[1;${parameter}${key}`;
  return (applicationMode ? "\x1bO" : "\x1b[") + key;
}

/** Applies the modifiers to the first character of `text`. */
export function withModifiers(text: string, held: HeldModifiers): string {
  const first = text.charAt(0);
  const control = /[@-_a-z]/.test(first)
    ? String.fromCharCode(first.charCodeAt(0) & 0x1f)
    : (CONTROLS[first] ?? first);
  return (held.alt ? "\x1b" : "") + (held.ctrl ? control : first) + text.slice(1);
}
