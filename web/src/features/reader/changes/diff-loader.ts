/** Fetches the diffs of the files that are in or near view, in batches. */

import { readDiffs } from "../../../client/files/review";
import { messageOf } from "../../../protocol/errors";
import type { FileDiff } from "../../../protocol/messages";
import type { FileChange } from "./file-change";

/** A missing diff within `soon` lines of the view starts a batch, which reaches `ahead` lines. */
const LINES = { behind: 100, soon: 300, ahead: 900 };
/** A header, or the context of a small diff, takes about as much room as this many lines. */
const FILE_LINES = 8;
const FILES_PER_BATCH = 32;
/** With a list and the look-up of a line, this fills the daemon's limit. */
const BATCHES_AT_ONCE = 2;
/** A longer diff would hold up those behind it, so it waits for a tap. */
const UNASKED_BYTES = 256 << 10;

/** Keeps the diffs around the view fetched. */
export class DiffLoader {
  #files: FileChange[] = [];
  #view = { first: 0, last: 0 };
  #running = 0;
  /** So that the answer to an earlier request can't replace that to a later one. */
  readonly #latestBatch = new WeakMap<FileChange, FileChange[]>();

  /** Call when the list, a fold, or the indexes of the first and last file in view have changed. */
  load(files = this.#files, view = this.#view): void {
    [this.#files, this.#view] = [files, view];
    while (this.#running < BATCHES_AT_ONCE) {
      const [first] = this.#missing(LINES.soon);
      if (!first) return;
      // The limit is for a whole batch, so a file without one goes alone.
      const others = this.#missing(LINES.ahead).filter((file) => !file.isWantedWhole);
      void this.#fetch(first, first.isWantedWhole ? [first] : others.slice(0, FILES_PER_BATCH));
    }
  }

  /** The files near the view that lack their diff, the most urgent first. */
  #missing(linesAhead: number): FileChange[] {
    const { first, last } = this.#view;
    const near = [
      ...this.#files.slice(first, last + 1),
      ...this.#within(linesAhead, last + 1, 1),
      ...this.#within(LINES.behind, first - 1, -1),
    ];
    return near.filter((file) => !file.isRequested && file.hasLines && !file.isFolded.peek());
  }

  *#within(lines: number, from: number, step: 1 | -1): Generator<FileChange> {
    for (let at = from, file; lines > 0 && (file = this.#files[at]); at += step) {
      yield file;
      lines -= FILE_LINES + (file.isFolded.peek() ? 0 : file.changedLines);
    }
  }

  async #fetch({ repository, isWantedWhole }: FileChange, batch: FileChange[]): Promise<void> {
    const { files, root, life } = repository;
    const unanswered = new Set(batch);
    const receive = (file: FileChange | undefined, diff: FileDiff): void => {
      if (file && unanswered.delete(file) && this.#latestBatch.get(file) === batch)
        file.receive(diff);
    };
    for (const file of batch) {
      file.isRequested = true;
      this.#latestBatch.set(file, batch);
    }
    const limit = isWantedWhole ? undefined : UNASKED_BYTES;
    const request = { root, files: batch.map((file) => file.entry.peek()), limit };
    this.#running++;
    const error = await readDiffs(
      files,
      request,
      (diff, at) => receive(batch[at], diff),
      life,
    ).then(() => "The machine sent no diff.", messageOf);
    this.#running--;
    if (life.aborted) return;
    for (const file of unanswered) receive(file, { error });
    this.load();
  }
}
