/** Requests whose answer opens a stream of data, which `eof` ends. */

import type { Bytes } from "../protocol/bytes";
import type { StreamListener } from "../protocol/channel";
import { WireError, lost } from "../protocol/errors";
import type { ClientMessageOf, Eof, Ref, StreamMessage } from "../protocol/messages";

/** What a stream needs of a `Channel` or a `FileChannel`. */
export interface StreamChannel<Request, Answer> {
  request(message: Request, onAnswer: (answer: Answer) => void): Promise<unknown>;
  subscribe(ref: Ref, listener: StreamListener): () => void;
  send(message: ClientMessageOf<"cancel">): void;
}

/** Takes a stream's data, and its messages other than `eof`. */
export interface Receiver {
  data(bytes: Bytes): void;
  message?(message: StreamMessage): void;
}

/**
 * Sends `request`, and feeds the stream to the receiver that `open` makes from the answer.
 *
 * Rejects with a `WireError` if the request is refused, fails part-way or loses its channel. An
 * abort, or an error that `open` or the receiver throws, cancels the stream and is the rejection.
 * That comes only once `cancel` has been sent, so the daemon has room for the next stream.
 */
export function readStream<Request, Answer>(
  channel: StreamChannel<NoInfer<Request>, NoInfer<Answer>>,
  request: Request,
  open: (answer: Answer) => Receiver,
  signal?: AbortSignal,
): Promise<Eof> {
  return new Promise((resolve, reject) => {
    const opened = (answer: Answer): void => {
      const { ref } = answer as { ref: Ref };
      let unsubscribe = (): void => {};
      const finish = (): void => {
        unsubscribe();
        signal?.removeEventListener("abort", onAbort);
      };
      const cancel = (reason: unknown): void => {
        finish();
        channel.send({ type: "cancel", ref });
        reject(reason instanceof Error ? reason : new Error(String(reason)));
      };
      const onAbort = (): void => cancel(signal?.reason);
      // Going on after an error would leave a gap in the data that nobody is told about.
      const guarded = (step: () => void): void => {
        try {
          step();
        } catch (error) {
          cancel(error);
        }
      };
      guarded(() => {
        signal?.throwIfAborted();
        const receiver = open(answer);
        // `open` may itself have aborted.
        signal?.throwIfAborted();
        signal?.addEventListener("abort", onAbort);
        unsubscribe = channel.subscribe(ref, {
          data: (bytes) => guarded(() => receiver.data(bytes)),
          message(message) {
            if (message.type !== "eof") return receiver.message?.(message);
            finish();
            if (message.error) reject(new WireError("failed", message.error));
            else resolve(message);
          },
          lost() {
            finish();
            reject(lost());
          },
        });
      });
    };
    channel.request(request, opened).catch(reject);
  });
}

/** A receiver of JSON Lines. `onLines` gets the values that arrived together. */
export function jsonLines<Line>(onLines: (lines: Line[]) => void): Receiver {
  const decoder = new TextDecoder();
  let partial = "";
  return {
    data(bytes) {
      // Only the new text is searched, since one line may be megabytes long.
      const lines = decoder.decode(bytes, { stream: true }).split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      if (lines.length > 0) onLines(lines.map((line) => JSON.parse(line) as Line));
    },
  };
}
