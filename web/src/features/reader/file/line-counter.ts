/** Has the daemon count the lines before a window, while its text is already being read. */

import { signal } from "@preact/signals";
import type { LinesSink } from "../../../client/files/search";
import { EMPTY, concat } from "../../../protocol/bytes";
import { isCounted } from "../../../ui/viewers/text/buffer";
import type { FileBytes } from "./file-bytes";
import { OVERLAP, type TextWindow, areSame } from "./text-window";

/** Counts once for each text that the window is given. */
export class LineCounter {
  /** The bytes that have been counted, once a count has reported progress. */
  readonly progress = signal<number | undefined>(undefined);
  #job?: AbortController;

  constructor(
    private readonly file: FileBytes,
    private readonly window: TextWindow,
  ) {}

  /** Starts to count, unless the lines have numbers or have been tried since `reset`. */
  count(): void {
    const { buffer } = this.window;
    if (this.#job || isCounted(buffer.firstLine) || buffer.end === buffer.start) return;
    const { signal: abort } = (this.#job = new AbortController());
    // The window may move meanwhile, which its provisional numbers keep track of.
    const { start: offset, firstLine: provisional } = buffer;
    const expected = buffer.bytes(offset, offset + OVERLAP);
    let [line, received] = [0, EMPTY];
    const sink: LinesSink = {
      progress: (bytes) => void (this.progress.value = bytes),
      counted: (count) => void ([line, received] = [count.line, EMPTY]),
      data: (bytes) => void (received = concat([received, bytes])),
    };
    const { charset } = this.window.decoding;
    // The text reads well enough without numbers, so a count that fails is no error.
    void this.file
      .readLines({ charset, offset, length: expected.length }, sink, abort)
      .catch(() => {})
      .then(() => {
        if (abort.aborted) return;
        this.progress.value = undefined;
        if (isCounted(buffer.firstLine) || !areSame(received, expected)) return;
        buffer.firstLine = line + (buffer.firstLine - provisional);
        this.window.publish();
      });
  }

  /** Gives up on the count. */
  stop(): void {
    this.#job?.abort();
    this.progress.value = undefined;
  }

  /** Call when the window gets other text. */
  reset(): void {
    this.stop();
    this.#job = undefined;
  }
}
