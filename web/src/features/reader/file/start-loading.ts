/** Starts to load the file of a page, which need not have been drawn yet. */

import type { FileChannel } from "../../../client/files/channel";
import { readQueueOf } from "../../../client/files/reads";
import { afterPaint } from "../../../ui/viewers/code/editor";
import { languageOfFile } from "../../../ui/viewers/code/languages";
import { textTypeOf } from "../../../ui/viewers/file-types";
import type { FilePageEntry } from "../page-stack";
import { OpenFile } from "./open-file";

/** A hidden page paints nothing, so the wait for a paint ends after this long. */
const PAINT_TIMEOUT_MS = 200;

/** Sends the first request for the file. The caller must `stop` the file when done with it. */
export function startLoading(files: FileChannel, { path, position }: FilePageEntry): OpenFile {
  // Text of no known format is probably a log, whose end is what matters.
  const preferEnd = !position && !textTypeOf(path) && !languageOfFile(path);
  const file = new OpenFile(readQueueOf(files), path, preferEnd);
  // The channel pauses after the first text, or decoding what follows would delay its painting.
  const stop = file.text.buffer.listen(({ insert }) => {
    if (!insert) return;
    stop();
    files.pause(nextPaint());
  });
  file.load();
  return file;
}

function nextPaint(): Promise<void> {
  return new Promise((resolve) => {
    afterPaint(resolve);
    setTimeout(resolve, PAINT_TIMEOUT_MS);
  });
}
