/** What a viewer shows when it can't render its text. */

import type { JSX } from "preact";
import type { Position } from "../../model/paths/position";
import { lazy } from "../lazy";
import { Banner } from "./controls";
import type { InlineProps, TextViewerProps } from "./props";

const CodeViewer = lazy(async () => (await import("./code")).CodeViewer);

interface Props extends TextViewerProps, InlineProps {
  /** A sentence. */
  reason: string;
  /** Where the fault is. */
  position?: Position;
}

/** The reason, and the source under it. */
export function SourceInstead({ reason, text, fileName, position, inline }: Props): JSX.Element {
  return (
    <>
      <Banner failed text={`${reason} Here is its source.`} />
      <CodeViewer text={text} fileName={fileName} position={position} inline={inline} />
    </>
  );
}
