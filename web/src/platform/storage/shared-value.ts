/** A value in localStorage that several tabs may change. */

import { signal } from "@preact/signals";
import { followOtherTabs, load, save } from "./local";

/** Follows other tabs' changes. If the browser can't store a change, this tab still has it. */
export class SharedValue<T> {
  /** The last change was not stored. */
  readonly failed = signal(false);
  readonly #value = signal<T | undefined>(undefined);
  /** What storage held when this tab last looked, as JSON. */
  #known?: string;

  constructor(private readonly key: string) {
    this.#read();
    followOtherTabs(key, () => this.#read());
  }

  /** The value. This reads a signal. */
  get value(): T | undefined {
    return this.#value.value;
  }

  /** Stores what `step` makes of the latest value. Undefined removes it. */
  update(step: (value: T | undefined) => T | undefined): void {
    // A tab that slept may have missed a change.
    this.#read();
    const next = step(this.#value.peek());
    const isSaved = save(this.key, next);
    if (isSaved) this.#known = JSON.stringify(next);
    this.failed.value = !isSaved;
    this.#value.value = next;
  }

  #read(): void {
    const stored = load<T | undefined>(this.key, undefined);
    const text = JSON.stringify(stored);
    if (text === this.#known) return;
    this.#known = text;
    this.#value.value = stored;
  }
}
