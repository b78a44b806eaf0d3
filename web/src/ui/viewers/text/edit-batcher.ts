/** Passes a buffer's edits on in batches, since each edit costs an editor a layout. */

import type { Edit, TextBuffer } from "./buffer";

/** This much text is passed on at once, so that the first screenful is drawn without delay. */
const FIRST_CHARS = 8 << 10;
const BATCH_CHARS = 128 << 10;
const BATCH_MS = 80;

/** Listens to `buffer` until `abort`, and calls `apply` with its edits, merged. */
export class EditBatcher {
  /** The length of the text that has been passed on. */
  #length: number;
  #appended = "";
  #dropped = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly buffer: TextBuffer,
    private readonly apply: (edit: Edit) => void,
    abort: AbortSignal,
  ) {
    this.#length = buffer.length;
    const stop = buffer.listen((edit) => this.#receive(edit));
    abort.addEventListener("abort", () => {
      stop();
      clearTimeout(this.#timer);
    });
  }

  /** Passes on now whatever is waiting. */
  flush(): void {
    const [insert, dropped] = [this.#appended, this.#dropped];
    clearTimeout(this.#timer);
    [this.#timer, this.#appended, this.#dropped] = [undefined, "", 0];
    if (insert) this.#pass({ from: this.#length, to: this.#length, insert });
    if (dropped) this.#pass({ from: 0, to: dropped, insert: "" });
  }

  #receive(edit: Edit): void {
    const { length, lineEnds } = this.buffer;
    if (edit.insert && edit.from + edit.insert.length === length) {
      this.#appended += edit.insert;
    } else if (!edit.insert && edit.from === 0 && length > 0) {
      this.#dropped += edit.to;
    } else {
      this.flush();
      return this.#pass(edit);
    }
    // Adding to a line lays all of it out again, so a very long one is given more at a time.
    const pace = Math.max(1, length / (lineEnds + 1) / BATCH_CHARS);
    // The first batch waits out its time however large it is, so that the first screenful is drawn.
    const full = this.#length > BATCH_CHARS && this.#appended.length >= pace * BATCH_CHARS;
    if (this.#length < FIRST_CHARS || full) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), pace * BATCH_MS);
  }

  #pass(edit: Edit): void {
    this.#length += edit.insert.length - (edit.to - edit.from);
    this.apply(edit);
  }
}
