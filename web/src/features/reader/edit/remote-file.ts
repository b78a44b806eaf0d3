/** Reads and writes a whole file on a machine, across lost connections. */

import { BlobSink, charsetOf } from "../../../client/files/blobs";
import { readQueueOf } from "../../../client/files/reads";
import { retryWhileLost } from "../../../client/files/retry";
import type { Machine } from "../../../client/machine";
import { formatSize } from "../../../model/paths/names";
import { until } from "../../../platform/until";
import { type Bytes, sha256, toBase64, toHex } from "../../../protocol/bytes";
import { supports } from "../../../protocol/capabilities";
import { WireError, messageOf } from "../../../protocol/errors";
import { SAVED_FILE } from "../../../protocol/generated/limits";
import type { ClientMessageOf, FileHeader, SaveOutcome } from "../../../protocol/messages";
import { spliceBetween } from "./splice";

/** What editing needs of a file. Each method rejects with an error that a person can read. */
export interface RemoteFile {
  /** Its bytes, and the charset that they seem to have. */
  read(abort: AbortSignal): Promise<{ bytes: Bytes; charset: string }>;
  /** Why a save would be refused, if it would. */
  whyReadOnly(abort: AbortSignal): Promise<string | undefined>;
  /** Writes `after` once, unless the file has other content than `before`. */
  write(before: Bytes, after: Bytes, abort: AbortSignal): Promise<SaveOutcome>;
}

/** The limit, as people are told it. */
export const LARGEST = `${SAVED_FILE >> 10} KiB`;

/** The file at an absolute path. */
export function remoteFile({ files, welcome }: Machine, path: string): RemoteFile {
  return {
    async read(abort) {
      const sink = new BlobSink((_, head) => {
        const reason = whyNotText(head);
        if (reason) refused.abort(new WireError("unsupported", reason));
      });
      const refused = new AbortController();
      const { signal } = refused;
      abort.addEventListener("abort", () => refused.abort(abort.reason));
      const request = { type: "read", path, raw: true, length: SAVED_FILE + 1 } as const;
      // Not from the cache: an etag can miss a change, and the save would then conflict for ever.
      await retryWhileLost(() => readQueueOf(files).readOnce(request, sink, signal), signal);
      const bytes = new Uint8Array(await sink.blob().arrayBuffer());
      return { bytes, charset: sink.head ? charsetOf(sink.head) : "utf-8" };
    },

    async whyReadOnly(abort) {
      await until(() => welcome.value);
      if (!supports(welcome.peek(), "write"))
        return "Upgrade Transom on the machine to edit files.";
      const check = retryWhileLost(() => files.request({ type: "checkSave", path }), abort);
      return check.then(() => undefined, messageOf);
    },

    async write(before, after, abort) {
      const { offset, remove, end } = spliceBetween(before, after);
      const request: ClientMessageOf<"save"> = {
        type: "save",
        saveId: crypto.randomUUID(),
        path,
        before: toHex(await sha256(before)),
        after: toHex(await sha256(after)),
        offset,
        remove,
        insert: toBase64(after.subarray(offset, end)),
      };
      const attempt = async (): Promise<SaveOutcome> => {
        const channel = await files.ready();
        abort.throwIfAborted();
        return (await channel.request(request)).outcome;
      };
      return retryWhileLost(attempt, abort);
    },
  };
}

function whyNotText({ size, kind, mime }: FileHeader): string | undefined {
  if (mime === "application/gzip") return "A gzipped file can be read here, but not edited.";
  if (kind !== "text") return "This file doesn’t look like text, so it can’t be edited.";
  if (size <= SAVED_FILE) return undefined;
  return `This file has ${formatSize(size)}. The largest that can be edited has ${LARGEST}.`;
}
