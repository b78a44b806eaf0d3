/**
 * Searches and counts of lines that the daemon runs (spec/search.md). They need its `search`
 * capability. One that a lost channel cuts off starts over on the next channel.
 */

import type { Bytes } from "../../protocol/bytes";
import { WireError, lost } from "../../protocol/errors";
import * as limits from "../../protocol/generated/limits";
import type {
  AnswerTo,
  ClientMessageOf,
  DaemonMessageOf,
  Eof,
  SearchEvent,
  StreamMessage,
} from "../../protocol/messages";
import type { FileChannel } from "./channel";
import { retryWhileLost } from "./retry";
import { Turns } from "./turns";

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
type Request = SearchRequest | ClientMessageOf<"readLines">;
type Files = Pick<FileChannel, "request" | "subscribe" | "send">;

interface Receiver {
  data(bytes: Bytes): void;
  message?(message: StreamMessage): void;
}

const turnsByChannel = new WeakMap<Files, Turns>();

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
    const decoder = new TextDecoder();
    let partial = "";
    if (answer.type === "searching") sink.start(answer.path);
    return {
      data(bytes) {
        const lines = (partial + decoder.decode(bytes, { stream: true })).split("\n");
        partial = lines.pop() ?? "";
        if (lines.length > 0) sink.events(lines.map((line) => JSON.parse(line) as SearchEvent));
      },
    };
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

type Open = (answer: AnswerTo<Request["type"]>) => Receiver;

async function run(files: Files, request: Request, signal: AbortSignal, open: Open): Promise<Eof> {
  const turns = turnsByChannel.get(files) ?? new Turns(limits.SEARCHES_PER_CHANNEL);
  turnsByChannel.set(files, turns);
  const attempt = (): Promise<Eof> => stream(files, request, signal, open);
  const eof = await retryWhileLost(() => turns.run(attempt, signal), signal);
  if (eof.error) throw new WireError("failed", eof.error);
  return eof;
}

/** Even when aborted, it settles only once it has sent `cancel`, which frees its turn. */
function stream(files: Files, request: Request, signal: AbortSignal, open: Open): Promise<Eof> {
  return new Promise((resolve, reject) => {
    const opened = (answer: AnswerTo<Request["type"]>): void => {
      let unsubscribe = (): void => {};
      const finish = (): void => {
        unsubscribe();
        signal.removeEventListener("abort", onAbort);
      };
      const cancel = (reason: unknown): void => {
        finish();
        files.send({ type: "cancel", ref: answer.ref });
        reject(reason instanceof Error ? reason : new Error(String(reason)));
      };
      const onAbort = (): void => cancel(signal.reason);
      if (signal.aborted) return onAbort();
      signal.addEventListener("abort", onAbort);
      const receiver = open(answer);
      unsubscribe = files.subscribe(answer.ref, {
        data(bytes) {
          try {
            receiver.data(bytes);
          } catch (error) {
            // Going on would leave a gap in the results that nobody is told about.
            cancel(error);
          }
        },
        message(message) {
          if (message.type !== "eof") return receiver.message?.(message);
          finish();
          resolve(message);
        },
        lost() {
          finish();
          reject(lost());
        },
      });
    };
    files.request(request, opened).catch(reject);
  });
}
