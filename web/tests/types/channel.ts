/**
 * Mistakes with messages that must not compile. Nothing runs this file: `tsc` checks it, and fails
 * if a line that is expected to be an error is accepted.
 */

import type { FileChannel } from "../../src/client/files/channel";
import type { Machine } from "../../src/client/machine";
import { supports } from "../../src/protocol/capabilities";
import type { Channel } from "../../src/protocol/channel";
import { hasCode } from "../../src/protocol/errors";

export function sending(channel: Channel): void {
  channel.send({ type: "watch", ref: 1, visible: true });
  // @ts-expect-error The type is misspelt.
  channel.send({ type: "wacth", ref: 1, visible: true });
  // @ts-expect-error A field is missing.
  channel.send({ type: "watch", ref: 1 });
  // @ts-expect-error An optional field is misspelt.
  channel.send({ type: "peek", id: "s", row: 1 });
  // @ts-expect-error Only a daemon sends this.
  channel.send({ type: "pong" });
}

export async function requesting(channel: Channel, machine: Machine, files: FileChannel) {
  (await channel.request({ type: "peek", id: "s" })).lines satisfies string[];
  // @ts-expect-error The answer to `peek` has no sessions.
  void (await channel.request({ type: "peek", id: "s" })).sessions;
  // @ts-expect-error Neither has the answer that the callback gets.
  await channel.request({ type: "peek", id: "s" }, ({ sessions }) => void sessions);
  // @ts-expect-error This message has no answer.
  await channel.request({ type: "ack", bytes: 1 });
  // @ts-expect-error An optional field is misspelt.
  await channel.request({ type: "peek", id: "s", row: 1 });
  // @ts-expect-error The field belongs to another request.
  await machine.request({ type: "peek", id: "s", pinned: true });
  // @ts-expect-error A field has the wrong type.
  await files.request({ type: "read", path: "a", offset: "1" });
}

export function listening(channel: Channel): void {
  channel.subscribe(1, {
    data() {},
    lost() {},
    message(message) {
      if (message.type === "uploaded") message.path satisfies string;
      // @ts-expect-error Only `uploaded` has a path.
      if (message.type === "uploadAck") void message.path;
      // @ts-expect-error The type is misspelt.
      if (message.type === "uploadedd") return;
      // @ts-expect-error This message belongs to no stream.
      if (message.type === "sessions") return;
    },
  });
}

export function naming(channel: Channel, error: unknown): void {
  supports(channel.welcome, "upload");
  // @ts-expect-error That is a client's capability.
  supports(channel.welcome, "deflate");
  hasCode(error, "not_found");
  // @ts-expect-error The code is misspelt.
  hasCode(error, "notFound");
}
