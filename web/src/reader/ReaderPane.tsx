/** The frame of the reader: over the terminal on a phone, beside it on a desktop. */

import type { JSX } from "preact";
import type { Reader } from ".";
import { lazy } from "./lazy";
import "./pane.css";

const Pane = lazy(() => import("./Pane").then(({ Pane }) => Pane));

export function ReaderPane({ reader }: { reader: Reader }): JSX.Element | null {
  if (reader.pages.open.value.length === 0) return null;
  return (
    <aside class="reader" aria-label="Reader">
      <Pane reader={reader} />
    </aside>
  );
}

/** Fetches the text viewer ahead of the first tap. */
export const preloadPane = Pane.preload;
