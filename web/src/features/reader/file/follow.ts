/**
 * Follows a file into its window, over any number of connections. Text that is shown is never taken
 * back: if the file is replaced, or some of it is skipped, a divider says so and the text goes on.
 */

import type { ReadQueue, ReadSink } from "../../../client/files/reads";
import { retryWhileLost } from "../../../client/files/retry";
import { formatSize } from "../../../model/paths/names";
import { EMPTY, concat } from "../../../protocol/bytes";
import { hasCode } from "../../../protocol/errors";
import type { FileHeader } from "../../../protocol/messages";
import type { ChunkDecoder } from "../../../ui/viewers/text/decoder";
import { OVERLAP, type TextWindow, areSame } from "./text-window";

/** How much of its end a file is followed from. */
export const TAIL_BYTES = 256 << 10;
/** Of what was written while nobody followed, no more is fetched than takes a few seconds. */
const CATCH_UP_BYTES = 4 << 20;
const MISSING_RETRY_MS = 500;

const RESET = "The file was truncated or replaced here.";
const RESET_UNSEEN =
  "The file was truncated or replaced while it wasn't followed. Its last lines may be missing above.";

/** One run of following. It ends when `abort` does. */
export class Follower {
  /** Why the window's text can't be continued, so that the file's tail has to be read. */
  #break?: "elsewhere" | "replaced" | "behind";

  constructor(
    private readonly reads: ReadQueue,
    private readonly path: string,
    private readonly window: TextWindow,
    /** Called when the tail takes the place of text from elsewhere in the file. */
    private readonly replace: (head: FileHeader) => void,
    private readonly abort: AbortSignal,
  ) {}

  /** With `goesOn` the window's text is continued, if it is still the file's. Rejects on failure. */
  async run(goesOn: boolean): Promise<void> {
    this.#break = goesOn ? undefined : "elsewhere";
    while (!this.abort.aborted) {
      try {
        await retryWhileLost(() => this.#attempt(), this.abort);
      } catch (error) {
        // A rotation leaves a moment without the file, and a deleted log may be written again.
        if (!hasCode(error, "not_found")) throw error;
        await new Promise((resolve) => setTimeout(resolve, MISSING_RETRY_MS));
      }
    }
  }

  /** Resolves when the next attempt has to begin somewhere else. */
  async #attempt(): Promise<void> {
    const { window } = this;
    const { start, end } = window.buffer;
    const expected = this.#break ? EMPTY : window.buffer.bytes(Math.max(start, end - OVERLAP), end);
    const attempt = new AbortController();
    const stop = (): void => attempt.abort();
    const giveUp = (reason: "replaced" | "behind"): void => {
      this.#break = reason;
      stop();
    };
    let [overlap, isBehind, isChecked] = [EMPTY, false, expected.length === 0];
    let decoder = window.decoderAt(end, "chunk");

    const sink: ReadSink = {
      start: (head) => {
        isBehind = head.size - end > CATCH_UP_BYTES;
        if (this.#break) decoder = this.#begin(head);
        else if (head.size < end) giveUp("replaced");
        else if (isBehind && isChecked) giveUp("behind");
      },
      data: (received) => {
        let bytes = received;
        if (!isChecked) {
          overlap = concat([overlap, received]);
          if (overlap.length < expected.length) return;
          if (!areSame(overlap.subarray(0, expected.length), expected)) return giveUp("replaced");
          if (isBehind) return giveUp("behind");
          [bytes, isChecked] = [overlap.subarray(expected.length), true];
        }
        window.append(decoder.push(bytes), true);
      },
      reset: () => {
        window.append(decoder.push(EMPTY, true));
        window.divide({ offset: 0, size: 0 }, RESET);
        [decoder, isChecked] = [window.decoderAt(0, "line"), true];
      },
    };
    const offset = this.#break ? -TAIL_BYTES : end - expected.length;
    const request = { type: "read", path: this.path, raw: true, follow: true, offset } as const;
    this.abort.addEventListener("abort", stop, { signal: attempt.signal });
    await this.reads.readOnce(request, sink, attempt.signal).finally(stop);
  }

  #begin(head: FileHeader): ChunkDecoder {
    const { window } = this;
    const skipped = formatSize(Math.max(0, head.offset - window.buffer.end));
    const notes = {
      replaced: RESET_UNSEEN,
      behind: `${skipped} that were written while the file wasn't followed are left out here.`,
    };
    if (this.#break === "replaced" || this.#break === "behind") {
      window.divide(head, notes[this.#break]);
    } else this.replace(head);
    this.#break = undefined;
    return window.decoderAt(head.offset, "unknown");
  }
}
