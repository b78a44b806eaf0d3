/** The frame of the reader: over the terminal on a phone, beside it on a desktop. */

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Reader } from ".";
import { lazy } from "../../ui/lazy";
import "./pane.css";

type Viewers = typeof import("./OpenPages");

/** Set once they have been fetched. */
export let viewers: Viewers | undefined;
let fetching: Promise<Viewers> | undefined;

const fetchViewers = (): Promise<Viewers> =>
  (fetching ??= import("./OpenPages").then((module) => (viewers = module)));
const LazyPane = lazy(async () => (await fetchViewers()).Pane);

export function ReaderPane({ reader }: { reader: Reader }): JSX.Element | null {
  const open = reader.pages.open.value.length > 0;
  // Chosen once for each opening, since a change of component would lose its pages.
  const Pane = useMemo(() => viewers?.Pane ?? LazyPane, [open]);
  if (!open) return null;
  return (
    <aside class="reader" aria-label="Reader">
      <Pane reader={reader} />
    </aside>
  );
}

/** Gets the text viewer ready ahead of the first tap. A failure is shown when it is needed. */
export function preloadViewers(): void {
  if (fetching) return;
  fetchViewers().then(
    ({ warmUp }) => setTimeout(warmUp),
    () => {},
  );
}
