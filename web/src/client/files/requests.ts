/** The file requests that have one answer. Those that stream are in reads.ts. */

import * as limits from "../../protocol/generated/limits";
import type { FileChannel } from "./channel";
import type { AnswerTo, Match, RequestOf } from "../../protocol/messages";
import { retryWhileLost } from "./retry";

/**
 * A machine's files, and the session from whose directory relative paths are resolved. Without an
 * `id` they are resolved from the home directory.
 */
export interface FileScope {
  files: FileChannel;
  id?: string;
}

type FileRequestType =
  | "stat"
  | "locate"
  | "browse"
  | "find"
  | "changes"
  | "locateNames"
  | "findFiles"
  | "describeRepository";

const REQUESTS_AT_ONCE = 4;

/** Sends a request, and again on each new channel until it is answered or `signal` aborts. */
export function requestWithRetry<Type extends FileRequestType>(
  { files, id }: FileScope,
  request: RequestOf<Type>,
  signal: AbortSignal,
): Promise<AnswerTo<Type>> {
  const message = { id, ...request };
  return retryWhileLost(() => files.request<Type>(message), signal);
}

/** The answers to several `locate` requests, merged. */
export interface LocateResult {
  /** By the path that was asked for. */
  matches: Map<string, Match[]>;
  /** The directories in which the daemon looked. */
  tried: string[];
  /** False if a search ran out of time. */
  complete: boolean;
}

/** Finds what any number of paths mean. With `search`, the daemon also searches the project. */
export async function locate(
  scope: FileScope,
  paths: string[],
  search: boolean,
  signal: AbortSignal,
): Promise<LocateResult> {
  const waiting = [...new Set(paths)];
  const result: LocateResult = { matches: new Map(), tried: [], complete: true };
  const work = async (): Promise<void> => {
    while (waiting.length > 0) {
      const batch = waiting.splice(0, limits.PATHS_PER_REQUEST);
      const answer = await requestWithRetry(
        scope,
        { type: "locate", paths: batch, search },
        signal,
      );
      for (const { path, matches } of answer.entries) result.matches.set(path, matches);
      result.tried = answer.tried;
      result.complete &&= answer.complete;
    }
  };
  await Promise.all(Array.from({ length: search ? 1 : REQUESTS_AT_ONCE }, work));
  return result;
}
