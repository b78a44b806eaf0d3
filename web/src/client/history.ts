/** Reads a session's history from a daemon that has the `terminal` capability. */

import { type Bytes, concat } from "../protocol/bytes";
import type { Channel } from "../protocol/channel";
import { WireError, lost } from "../protocol/errors";
import type { AnswerTo, ClientMessageOf, RequestOf } from "../protocol/messages";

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
    const fail = (error: Error): void => void (abort?.aborted || reject(error));
    const collect = (answer: AnswerTo<Type>): void => {
      const { ref } = answer as AnswerTo<"readHistoryText">;
      const chunks: Bytes[] = [];
      const unsubscribe = channel.subscribe(ref, {
        data: (bytes) => void chunks.push(bytes),
        message: (message) => {
          if (message.type !== "eof") return;
          unsubscribe();
          abort?.removeEventListener("abort", cancel);
          if (message.error) fail(new WireError("failed", message.error));
          else resolve([answer, concat(chunks)]);
        },
        lost: () => fail(lost()),
      });
      const cancel = (): void => {
        unsubscribe();
        channel.send({ type: "cancel", ref });
      };
      if (abort?.aborted) cancel();
      else abort?.addEventListener("abort", cancel);
    };
    channel.request(request, collect).catch(fail);
  });
}
