/** Reads a session's history from a daemon that has the `terminal` capability. */

import { type Bytes, concat } from "../protocol/bytes";
import type { Channel } from "../protocol/channel";
import type { AnswerTo, ClientMessageOf, RequestOf } from "../protocol/messages";
import { type Receiver, readStream } from "./streams";

/** A page of history: where it lies in the session's text, and the output that draws it. */
export type PageData = AnswerTo<"readHistory"> & { cols: number; bytes: Bytes };

/** Gives one page. After `abort` the promise never settles. */
export async function readPage(
  channel: Channel,
  request: Omit<ClientMessageOf<"readHistory">, "type">,
  abort: AbortSignal,
): Promise<PageData> {
  const [answer, bytes] = await readWhole(channel, { type: "readHistory", ...request }, abort);
  return { ...answer, cols: request.cols, bytes };
}

/** Gives all of a session's text. */
export async function readText(channel: Channel, id: string): Promise<string> {
  const [, bytes] = await readWhole(channel, { type: "readHistoryText", id });
  return new TextDecoder().decode(bytes);
}

function readWhole<Type extends "readHistory" | "readHistoryText">(
  channel: Channel,
  request: RequestOf<Type>,
  abort?: AbortSignal,
): Promise<[AnswerTo<Type>, Bytes]> {
  return new Promise((resolve, reject) => {
    let answer: AnswerTo<Type>;
    const chunks: Bytes[] = [];
    const collect = (given: AnswerTo<Type>): Receiver => {
      answer = given;
      return { data: (bytes) => void chunks.push(bytes) };
    };
    readStream<RequestOf<Type>, AnswerTo<Type>>(channel, request, collect, abort).then(
      () => resolve([answer, concat(chunks)]),
      (error: Error) => abort?.aborted || reject(error),
    );
  });
}
