/**
 * Typing straight into the terminal on a touch screen.
 *
 * Suggestions and dictation rewrite text that they have already entered, and xterm.js's own field
 * sends that text twice. So a hidden field of ours takes the on-screen keyboard. After each edit we
 * compare its text with what was sent, and send only the difference, as backspaces and characters.
 */

import { signal } from "@preact/signals";
import type { Terminal } from "@xterm/xterm";
import { straightenTyped } from "../../ui/punctuation";
import { NAMED_KEYS } from "./bar-items";
import { keysBetween } from "./edits";
import { type Chord, type Modifier, StickyModifiers, sequenceOf, withModifiers } from "./keys";

/** Android reports Backspace only as an edit, so there must always be something to delete. */
const FILLER = "  ";
/** The field is emptied once it holds more characters than this. */
const MAX_FIELD_LENGTH = 2000;
/** The code of a key that an input method is handling. */
const IME_KEY = 229;
/** Some Android keyboards compose every word, whatever the field's attributes ask. */
const COMPOSES_WORDS = /Android/.test(navigator.userAgent);
/** An input method may yet convert text in these scripts, so it waits until it is committed. */
const CONVERTED = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Hang}\p{scx=Bopo}\uff00-\uffef]/u;

/** Owns the hidden field, and takes the key bar's presses too, so that the two stay in order. */
export class Keyboard {
  readonly field = document.createElement("textarea");
  readonly modifiers = new StickyModifiers();
  /** The field has the focus, so the on-screen keyboard is up. */
  readonly raised = signal(false);
  /** Text that an input method has not yet committed. */
  readonly composing = signal("");
  #sent = FILLER;
  /** While text is being composed: what had been sent when that began. */
  #beforeComposition?: string;

  constructor(private readonly terminal: () => Terminal) {
    const { field } = this;
    field.className = "raw-field";
    field.ariaLabel = "Type in the terminal";
    field.value = FILLER;
    field.spellcheck = false;
    for (const aid of ["autocomplete", "autocorrect", "autocapitalize"]) {
      field.setAttribute(aid, "off");
    }
    field.addEventListener("focus", () => {
      this.raised.value = true;
      this.#reset();
    });
    field.addEventListener("blur", () => (this.raised.value = false));
    field.addEventListener("compositionstart", () => (this.#beforeComposition = this.#sent));
    field.addEventListener("compositionend", () => this.#commit());
    field.addEventListener("input", (event) => this.#edited(event as InputEvent));
    field.addEventListener("keydown", (event) => this.#keyDown(event));
    field.addEventListener("paste", (event) => {
      event.preventDefault();
      this.paste(event.clipboardData?.getData("text/plain") ?? "");
    });
  }

  /** Opens the on-screen keyboard. */
  raise(): void {
    this.field.focus({ preventScroll: true });
  }

  /** Sends a key, with its own modifiers and the sticky ones. */
  press(chord: Chord): void {
    this.#flush();
    const terminal = this.terminal();
    const modified = { key: chord.key, ...this.modifiers.take(chord) };
    terminal.input(sequenceOf(modified, terminal.modes.applicationCursorKeysMode));
  }

  /** Steps a sticky modifier. */
  pressModifier(modifier: Modifier): void {
    this.#flush();
    this.modifiers.press(modifier);
  }

  /** Pastes `text`, bracketed if the program has asked for that. */
  paste(text: string): void {
    this.#flush();
    this.terminal().paste(text);
  }

  #edited(event: InputEvent): void {
    // After Ctrl a letter is a command, and can't wait for the end of a word.
    if (this.modifiers.any) return this.#flush();
    if (this.#beforeComposition === undefined) {
      straightenTyped(this.field, event);
      return this.#commit();
    }
    // Letters go out at once. If they turn out to spell a Chinese or Japanese word, they are erased.
    const waits = !COMPOSES_WORDS || CONVERTED.test(event.data ?? "");
    this.composing.value = waits ? (event.data ?? "") : "";
    this.#sendUpTo(waits ? this.#beforeComposition : this.field.value);
  }

  #commit(): void {
    const { value } = this.field;
    this.#beforeComposition = undefined;
    this.composing.value = "";
    this.#sendUpTo(value);
    // The text stays otherwise, because dictation and some scripts go back and rewrite it.
    if (!value.startsWith(FILLER) || value.includes("\n") || value.length > MAX_FIELD_LENGTH)
      this.#reset();
  }

  #sendUpTo(value: string): void {
    const keys = keysBetween(this.#sent, value);
    this.#sent = value;
    if (keys) this.#send(keys);
  }

  /** Sends what is being composed and forgets the text: the prompt may be about to change. */
  #flush(): void {
    this.#commit();
    this.#reset();
  }

  #reset(): void {
    this.field.value = this.#sent = FILLER;
    this.field.setSelectionRange(FILLER.length, FILLER.length);
  }

  #send(text: string): void {
    this.terminal().input(withModifiers(text, this.modifiers.take()));
  }

  /** Keys that are not text go to xterm.js, so a hardware keyboard works as on a desktop. */
  #keyDown(event: KeyboardEvent): void {
    const { key, code, keyCode, ctrlKey, altKey, shiftKey, metaKey } = event;
    if (belongsToInputMethod(event)) return;
    // Dragging on the space bar moves the caret, and an edit there would retype the rest.
    this.field.selectionStart = this.field.value.length;
    const text = [...key].length === 1 || ["Backspace", "Dead", "Unidentified"].includes(key);
    if (text && !ctrlKey && !altKey) return;
    if (["Shift", "Control", "Alt", "Meta", "CapsLock"].includes(key)) return;
    this.#flush();
    const init = { key, code, keyCode, ctrlKey, altKey, shiftKey, metaKey, cancelable: true };
    const chord = { key, ctrl: ctrlKey, alt: altKey, shift: shiftKey };
    if (this.modifiers.any && NAMED_KEYS.has(key)) this.press(chord);
    else if (this.terminal().textarea?.dispatchEvent(new KeyboardEvent("keydown", init))) return;
    event.preventDefault();
  }
}

/**
 * Whether an input method is handling this key. `isComposing` is not enough: Safari ends the
 * composition before it reports the Enter that commits it.
 */
export function belongsToInputMethod({ isComposing, keyCode }: KeyboardEvent): boolean {
  return isComposing || keyCode === IME_KEY;
}
