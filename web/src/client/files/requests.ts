/** The requests that have a single answer. */

import { Backoff } from "../backoff";
import type { FileChannel } from "./channel";
import type { Match } from "../../model/paths/resolve";
import { isLost } from "../../protocol/errors";
import type { FileRequest, Located } from "./messages";

export type Files = Pick<FileChannel, "request" | "subscribe" | "send">;

/** A machine's files, as seen from one session, or from the home directory without an `id`. */
export interface Source {
  files: Files;
  id?: string;
}

export const PATHS_PER_REQUEST = 32;
const REQUESTS_AT_ONCE = 4;
/** A machine that has revoked this device fails every request at once. */
const RETRY = Backoff.constant(200);

/** Repeats `attempt` for as long as it is cut off by a lost connection. */
export async function persist<T>(attempt: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (;;) {
    signal.throwIfAborted();
    try {
      const result = await attempt();
      signal.throwIfAborted();
      return result;
    } catch (error) {
      if (!isLost(error)) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY.next()));
  }
}

export function ask<A>(
  { files, id }: Source,
  request: FileRequest,
  signal: AbortSignal,
): Promise<A> {
  const message = { ...request, id };
  return persist(() => files.request<A>(message), signal);
}

export interface Whereabouts {
  matches: Map<string, Match[]>;
  tried: string[];
  complete: boolean;
}

/** `locate` for any number of paths. */
export async function locate(
  source: Source,
  paths: string[],
  search: boolean,
  signal: AbortSignal,
): Promise<Whereabouts> {
  const waiting = [...new Set(paths)];
  const result: Whereabouts = { matches: new Map(), tried: [], complete: true };
  const work = async (): Promise<void> => {
    while (waiting.length > 0) {
      const batch = waiting.splice(0, PATHS_PER_REQUEST);
      const answer = await ask<Located>(source, { type: "locate", paths: batch, search }, signal);
      for (const { path, matches } of answer.entries) result.matches.set(path, matches);
      result.tried = answer.tried;
      result.complete &&= answer.complete;
    }
  };
  await Promise.all(Array.from({ length: search ? 1 : REQUESTS_AT_ONCE }, work));
  return result;
}
