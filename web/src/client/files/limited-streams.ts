/** Streams of a kind that the daemon counts by channel, and that start over after a lost one. */

import type { AnswerTo, Eof, RequestOf, RequestType } from "../../protocol/messages";
import { type Receiver, type StreamChannel, readStream } from "../streams";
import { retryWhileLost } from "./retry";
import { Turns } from "./turns";

/** Runs one stream to its end. `open` is called again whenever it starts over. */
type RunStream<Type extends RequestType> = (
  files: StreamChannel<RequestOf<Type>, AnswerTo<Type>>,
  request: RequestOf<Type>,
  signal: AbortSignal,
  open: (answer: AnswerTo<Type>) => Receiver,
) => Promise<Eof>;

/** Gives the function that runs streams of these types, at most `limit` at a time on a channel. */
export function limitedStreams<Type extends RequestType>(limit: number): RunStream<Type> {
  const turnsByChannel = new WeakMap<object, Turns>();
  return (files, request, signal, open) => {
    const turns = turnsByChannel.get(files) ?? new Turns(limit);
    turnsByChannel.set(files, turns);
    const attempt = (): Promise<Eof> => readStream(files, request, open, signal);
    return retryWhileLost(() => turns.run(attempt, signal), signal);
  };
}
