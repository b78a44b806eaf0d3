/** Starts to load the file of a page, which need not have been drawn yet. */

import { supports } from "../../../protocol/capabilities";
import { afterPaint } from "../../../ui/viewers/code/editor";
import { languageOfFile } from "../../../ui/viewers/code/languages";
import { likelyBlobTypeOf, textTypeOf } from "../../../ui/viewers/file-types";
import type { FilePageEntry } from "../page-stack";
import type { Reader } from "../reader";
import { OpenFile, unpackedName } from "./open-file";
import { viewOf } from "./view";

/** A hidden page paints nothing, so the wait for a paint ends after this long. */
const PAINT_TIMEOUT_MS = 200;
/** A later line is probably megabytes into its file, so the daemon is asked for just that part. */
const FAR_LINE = 20_000;

/** Sends the first request for the file. The caller must `stop` the file when done with it. */
export function startLoading(reader: Reader, page: FilePageEntry): OpenFile {
  const { files, welcome } = reader.session.machine;
  const { reading, following, topLine = page.position?.line } = viewOf(reader, page);
  const name = unpackedName(page.path);
  // Text of no known format is probably a log, whose end is what matters.
  const isLog = !textTypeOf(name) && !languageOfFile(name) && !likelyBlobTypeOf(name);
  const canSearch = (): boolean => supports(welcome.peek(), "search") === true;
  const file = new OpenFile({ files, canSearch }, page.path, isLog && !topLine);
  file.reading.value = reading ?? {};
  // The channel pauses after the first text, or decoding what follows would delay its painting.
  const stop = file.text.buffer.listen(({ insert }) => {
    if (!insert) return;
    stop();
    files.pause(nextPaint());
  });
  const isFar = !following && topLine !== undefined && topLine > FAR_LINE;
  file.load({ line: isFar ? topLine : undefined, follow: following });
  return file;
}

function nextPaint(): Promise<void> {
  return new Promise((resolve) => {
    afterPaint(resolve);
    setTimeout(resolve, PAINT_TIMEOUT_MS);
  });
}
