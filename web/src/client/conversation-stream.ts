/** One stream of a conversation on one channel: turns its frames into batches. */

import type { Channel } from "../protocol/channel";
import { WireError, lost } from "../protocol/errors";
import type { Batch, ReadConversation } from "../protocol/messages";

/** What a stream reports. Neither is called after `ended`, or after the stream is cancelled. */
export interface ConversationListener {
  batch(batch: Batch): void;
  /** Without an error, the daemon has sent all that was asked for. */
  ended(error?: WireError): void;
}

const garbled = (): WireError =>
  new WireError("bad_answer", "The machine sent something that this app does not understand.");

/** Opens a stream, and returns what cancels it. */
export function readConversation(
  channel: Channel,
  request: ReadConversation,
  listener: ConversationListener,
): () => void {
  const decoder = new TextDecoder();
  let partial = "";
  let over = false;
  let close = (): void => {};

  const cancel = (): void => {
    if (!over) close();
    over = true;
  };
  const end = (error?: WireError): void => {
    if (over) return;
    cancel();
    listener.ended(error);
  };
  const receive = (bytes: Uint8Array): void => {
    const lines = decoder.decode(bytes, { stream: true }).split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    for (const line of lines) {
      const batch = parseBatch(line);
      if (!batch) end(garbled());
      else if (!over) listener.batch(batch);
    }
  };
  const subscribe = ({ ref }: { ref: number }): void => {
    if (over) return channel.send({ type: "cancel", ref });
    const unsubscribe = channel.subscribe(ref, {
      data: receive,
      message: (message) => {
        if (message.type !== "eof") return;
        close = unsubscribe;
        if (message.error) end(new WireError("failed", message.error));
        else end(partial ? garbled() : undefined);
      },
      lost: () => end(lost()),
    });
    close = () => {
      unsubscribe();
      channel.send({ type: "cancel", ref });
    };
  };
  channel.request({ type: "readConversation", ...request }, subscribe).catch(end);
  return cancel;
}

function parseBatch(line: string): Batch | undefined {
  try {
    const batch = JSON.parse(line) as Batch;
    return batch.start <= batch.end && Array.isArray(batch.entries) ? batch : undefined;
  } catch {
    return undefined;
  }
}
