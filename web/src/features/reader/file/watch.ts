/** Notices that an open file has changed or gone, without making the machine read it. */

import { readHead } from "../../../client/files/blobs";
import { readQueueOf } from "../../../client/files/reads";
import { requestWithRetry } from "../../../client/files/requests";
import type { FileHeader } from "../../../protocol/messages";
import type { OpenFile } from "./open-file";

const CHECK_MS = 2000;

/** Keeps `file.outdated` right until `abort`, whenever `isSeen`. */
export async function watch(
  file: OpenFile,
  abort: AbortSignal,
  isSeen: () => boolean,
): Promise<void> {
  let checked: FileHeader | undefined;
  while (!abort.aborted) {
    await new Promise((resolve) => setTimeout(resolve, CHECK_MS));
    const shown = file.head.peek();
    if (!shown || !isSeen() || file.text.loading.peek()) continue;
    const before = file.outdated.peek();
    const outdated = await check(file, shown, checked !== shown, abort).catch(() => before);
    checked = shown;
    if (shown === file.head.peek()) file.outdated.value = outdated;
  }
}

async function check(file: OpenFile, shown: FileHeader, isFirst: boolean, abort: AbortSignal) {
  const { host, path, text } = file;
  const { entries } = await requestWithRetry(host, { type: "stat", paths: [path] }, abort);
  const { exists, size = 0, mtime = 0 } = entries[0] ?? {};
  if (!exists) return "gone";
  if (text.following.peek()) return undefined;
  if (file.isUnpacked) return mtime === shown.mtime ? undefined : "changed";
  // The file has only grown, and following or paging has already read the new part.
  if (size !== shown.size && size > 0 && size === text.buffer.end) return undefined;
  if (size !== shown.size || mtime !== shown.mtime) return "changed";
  if (!isFirst) return file.outdated.peek() === "changed" ? "changed" : undefined;
  // `stat` gives whole seconds, so it misses a change in the second in which the file was read.
  const { etag } = await readHead(readQueueOf(host.files), { path }, abort);
  return etag === shown.etag ? undefined : "changed";
}
