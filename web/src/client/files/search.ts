/**
 * Searches and counts of lines that the daemon runs (spec/search.md). They need its `search`
 * capability. One that a lost channel cuts off starts over on the next channel.
 */

import type { Bytes } from "../../protocol/bytes";
import * as limits from "../../protocol/generated/limits";
import type { ClientMessageOf, DaemonMessageOf, Eof, SearchEvent } from "../../protocol/messages";
import { jsonLines } from "../streams";
import type { FileChannel } from "./channel";
import { limitedStreams } from "./limited-streams";

/** Receives the results of one search. */
export interface SearchSink {
  /**
   * Called before any event, and again if the search starts over: discard the earlier results
   * then. `path` is the file that is searched, or the project's root.
   */
  start(path: string): void;
  /** The events that arrived together, in order. */
  events(events: SearchEvent[]): void;
}

/** Receives the answer to `readLines`. */
export interface LinesSink {
  progress(bytes: number, size: number): void;
  /** Called before any data, and again if the request starts over. */
  counted(count: DaemonMessageOf<"counted">): void;
  data(bytes: Bytes): void;
}

type SearchRequest = ClientMessageOf<"searchFile" | "searchProject">;
type Files = Pick<FileChannel, "request" | "subscribe" | "send">;

const run = limitedStreams<SearchRequest["type"] | "readLines">(limits.SEARCHES_PER_CHANNEL);

/**
 * Streams a search into `sink` until it ends. Rejects with a `WireError` if it is refused or fails
 * part-way, and with the signal's reason if it is aborted. Nothing reaches `sink` after an abort.
 */
export function search(
  files: Files,
  request: SearchRequest,
  sink: SearchSink,
  signal: AbortSignal,
): Promise<Eof> {
  return run(files, request, signal, (answer) => {
    if (answer.type === "searching") sink.start(answer.path);
    return jsonLines<SearchEvent>((events) => sink.events(events));
  });
}

/** Reads a part of a file once the daemon has counted the lines before it. Rejects as `search`. */
export function readLines(
  files: Files,
  request: ClientMessageOf<"readLines">,
  sink: LinesSink,
  signal: AbortSignal,
): Promise<Eof> {
  return run(files, request, signal, () => ({
    data: (bytes) => sink.data(bytes),
    message(message) {
      if (message.type === "countProgress") sink.progress(message.bytes, message.size);
      if (message.type === "counted") sink.counted(message);
    },
  }));
}
