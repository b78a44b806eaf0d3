/**
 * Guesses what keys will do to the cursor's line before their echo arrives. Needs no DOM.
 *
 * Keys are grouped into runs. A control key, or output that wasn't predicted, starts a new run.
 * Guesses for a run are shown only once the program has echoed one of its keys, so nothing typed at
 * a password prompt is ever shown.
 */

import { characterWidth } from "../widths";

/** What the terminal really shows around the cursor. */
export interface CursorLine {
  row: number;
  /** The text to the left of the cursor. */
  before: string;
  /** The character under the cursor. */
  under: string;
}

/** What to draw at the cursor: take `erased` away to its left, then add `typed`. */
export interface Guess {
  erased: string;
  typed: string;
}

interface Key {
  /** A character or BACKSPACE. Undefined for a key whose effect can't be guessed. */
  text?: string;
  run: number;
  sentAt: number;
}

const BACKSPACE = "\x7f";
/** A masked field prints these too, so seeing one says nothing about echo. */
const MASKS = " *•●·.#xX";
/** More than this at once is a paste, which programs treat in their own ways. */
const LONGEST_BURST = 40;
/** Guesses are shown once echoes take longer than this, and until they take less than `FAST_MS`. */
const SLOW_MS = 60;
const FAST_MS = 45;
const LEAST_TIMEOUT_MS = 1000;

/** Is told of keys and output, and works out a `guess`. */
export class Predictor {
  #line: CursorLine;
  /** Sent and not yet echoed, oldest first. */
  #keys: Key[] = [];
  #run = 0;
  /** Earlier runs were mispredicted, so an echo of their keys doesn't turn guessing on. */
  #firstTrustedRun = 0;
  #shownRun?: number;
  /** Characters of this run that Backspace can take away without reaching the prompt. */
  #erasable = 0;
  #echoMs?: number;
  #slow = false;

  constructor(line: CursorLine) {
    this.#line = line;
  }

  /** What to draw now, if anything. */
  get guess(): Guess | undefined {
    const hidden = this.#keys.findIndex(({ text, run }) => !text || run !== this.#shownRun);
    const shown = hidden < 0 ? this.#keys : this.#keys.slice(0, hidden);
    if (!this.#slow || shown.length === 0) return undefined;
    const [kept, typed, erased] = [[...this.#line.before], [] as string[], [] as string[]];
    for (const { text = "" } of shown) {
      if (text !== BACKSPACE) typed.push(text);
      else if (!typed.pop()) erased.unshift(kept.pop() ?? "");
    }
    return { erased: erased.join(""), typed: typed.join("") };
  }

  /** When `expire` next has something to do. */
  get deadline(): number | undefined {
    const timeout = Math.max(LEAST_TIMEOUT_MS, 4 * (this.#echoMs ?? 0));
    return this.#keys[0] && this.#keys[0].sentAt + timeout;
  }

  /** Call with each input as it is sent. */
  type(data: string, now: number): void {
    this.expire(now);
    const characters = [...data];
    if (characters.length > LONGEST_BURST || data.includes("\x1b")) return this.#control(now);
    for (const text of characters) {
      const erases = text === BACKSPACE;
      if (erases ? this.#erasable === 0 : characterWidth(text.codePointAt(0) ?? 0) === 0) {
        this.#control(now);
      } else {
        this.#erasable += erases ? -1 : 1;
        this.#keys.push({ text, run: this.#run, sentAt: now });
      }
    }
  }

  /** Call after output has been parsed. */
  observe(line: CursorLine, now: number): void {
    const old = this.#line;
    this.#line = line;
    if (line.row === old.row && line.before === old.before) return;
    const count = line.row === old.row ? this.#echoes(old.before, line.before) : 0;
    if (count > 0) return this.#confirm(this.#keys.splice(0, count), old, now);
    this.#distrust();
    this.#realign(line.before);
  }

  /** Gives up on keys whose echo is overdue. */
  expire(now: number): void {
    while (now >= (this.deadline ?? Infinity)) {
      if (this.#keys.shift()?.text) this.#distrust();
    }
  }

  #control(now: number): void {
    this.#keys.push({ run: this.#run, sentAt: now });
    this.#startRun();
  }

  #startRun(): void {
    this.#run++;
    this.#erasable = 0;
  }

  #distrust(): void {
    this.#startRun();
    this.#firstTrustedRun = this.#run;
    this.#shownRun = undefined;
  }

  /** How many of the oldest keys turn `from` into `to`; 0 if no number of them does. */
  #echoes(from: string, to: string): number {
    let expected = from;
    for (const [index, { text }] of this.#keys.entries()) {
      if (!text) break;
      expected = text === BACKSPACE ? expected.replace(/.$/u, "") : expected + text;
      if (expected === to) return index + 1;
    }
    return 0;
  }

  #confirm(keys: Key[], old: CursorLine, now: number): void {
    // A cursor that only moved over the same character is no echo.
    const proof = keys.find(({ text = BACKSPACE, run }, index) => {
      const showsEcho = text !== BACKSPACE && !MASKS.includes(text);
      return showsEcho && run >= this.#firstTrustedRun && (index > 0 || text !== old.under);
    });
    if (!proof) return;
    this.#shownRun = proof.run;
    const sample = now - proof.sentAt;
    this.#echoMs = 0.75 * (this.#echoMs ?? sample) + 0.25 * sample;
    this.#slow = this.#echoMs > (this.#slow ? FAST_MS : SLOW_MS);
  }

  /** Drops the keys that an unforeseen change has probably accounted for. */
  #realign(before: string): void {
    const control = this.#keys.findIndex(({ text }) => !text);
    this.#keys.splice(0, control + 1);
    let [typed, echoed] = ["", 0];
    for (const [index, { text }] of this.#keys.entries()) {
      if (!text) break;
      typed += text;
      if (before.endsWith(typed)) echoed = index + 1;
    }
    this.#keys.splice(0, echoed);
  }
}
