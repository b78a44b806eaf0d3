/** The frame of the reader: over the terminal on a phone, beside it on a desktop. */

import type { JSX } from "preact";
import type { Reader } from ".";
import { lazy } from "../design/lazy";
import "./pane.css";

const Pane = lazy(() => import("./Pane").then(({ Pane }) => Pane));
let preloading: Promise<unknown> | undefined;

export function ReaderPane({ reader }: { reader: Reader }): JSX.Element | null {
  if (reader.pages.open.value.length === 0) return null;
  return (
    <aside class="reader" aria-label="Reader">
      <Pane reader={reader} />
    </aside>
  );
}

/** Fetches the text viewer ahead of the first tap. */
export function preloadPane(): void {
  // A failure is shown when the pane is needed.
  preloading ??= import("./Pane").catch(() => {});
}
