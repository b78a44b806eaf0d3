/**
 * The requests that compare what a repository holds (spec/review.md). They need the daemon's
 * `review` capability. One that a lost channel cuts off starts over on the next channel.
 */

import * as limits from "../../protocol/generated/limits";
import type {
  AnswerTo,
  ClientMessageOf,
  Compare,
  ComparedFile,
  FileDiff,
  ReadDiffs,
} from "../../protocol/messages";
import { jsonLines } from "../streams";
import type { FileChannel } from "./channel";
import { limitedStreams } from "./limited-streams";

/** Receives the list of one comparison. */
export interface ComparisonSink {
  /** Called before any entry, and again if the list starts over: discard the earlier ones then. */
  start(summary: AnswerTo<"compare">): void;
  entries(entries: ComparedFile[]): void;
}

const run = limitedStreams<"compare" | "readDiffs">(limits.REVIEWS_PER_CHANNEL);

/** Streams the files that differ into `sink`. Rejects as `readStream` does. */
export async function compare(
  files: FileChannel,
  request: Compare,
  sink: ComparisonSink,
  signal: AbortSignal,
): Promise<void> {
  await run(files, { type: "compare", ...request }, signal, (answer) => {
    if (answer.type === "comparing") sink.start(answer);
    return jsonLines<ComparedFile>((entries) => sink.entries(entries));
  });
}

/** What `compare` says of the whole. The list of files, which may be long, is cancelled. */
export function summaryOf(
  files: FileChannel,
  request: Compare,
  signal: AbortSignal,
): Promise<AnswerTo<"compare">> {
  const listing = new AbortController();
  signal.addEventListener("abort", () => listing.abort(signal.reason));
  return new Promise((resolve, reject) => {
    const start = (summary: AnswerTo<"compare">): void => {
      resolve(summary);
      listing.abort();
    };
    compare(files, request, { start, entries() {} }, listing.signal).catch(reject);
  });
}

/** Gives each file's diff as it arrives, with its index in the request. One may come twice. */
export async function readDiffs(
  files: FileChannel,
  request: ReadDiffs,
  onDiff: (diff: FileDiff, index: number) => void,
  signal: AbortSignal,
): Promise<void> {
  const sides = request.files.map(({ path, from, old, new: later }) => ({
    path,
    from,
    old,
    new: later,
  }));
  const message: ClientMessageOf<"readDiffs"> = { type: "readDiffs", ...request, files: sides };
  await run(files, message, signal, () => {
    let index = 0;
    return jsonLines<FileDiff>((diffs) => diffs.forEach((diff) => onDiff(diff, index++)));
  });
}
