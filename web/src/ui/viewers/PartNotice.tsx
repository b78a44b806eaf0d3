/** Says that a viewer has only a part of its file. */

import type { JSX } from "preact";
import { formatSize } from "../../model/paths/names";
import { Banner } from "./controls";
import type { TextSource } from "./text/source";

/** Whether some of the text is not in memory. */
export function holdsPart(source: TextSource): boolean {
  const { start, end, size, atEnd } = source.extent.value;
  return start > 0 || (!atEnd && end !== size);
}

/** Draws nothing while the text is arriving, or if all of it is there. */
export function PartNotice({ source }: { source: TextSource }): JSX.Element | null {
  const { start, end, size } = source.extent.value;
  if (source.loading.value || !holdsPart(source)) return null;
  const part = `${formatSize(end - start)}${size > end - start ? ` of ${formatSize(size)}` : ""}`;
  return <Banner text={`Only ${part} are shown here. The source pages through all.`} />;
}
