/** The reader's area, over the terminal on a phone and beside it on a desktop. */

import { effect, signal } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { lazy } from "../../ui/lazy";
import { type Reader, fitsBeside } from "./reader";
import "./pane.css";

type PagesModule = typeof import("./OpenPages");

const pagesModule = signal<PagesModule | undefined>(undefined);
let loading: Promise<PagesModule> | undefined;

const loadPages = (): Promise<PagesModule> =>
  (loading ??= import("./OpenPages").then((module) => (pagesModule.value = module)));
const LazyPages = lazy(async () => (await loadPages()).OpenPages);

/** Mount this for as long as `reader` lives. It draws nothing while no page is open. */
export function ReaderPane({ reader }: { reader: Reader }): JSX.Element | null {
  useLayoutEffect(
    () =>
      effect(() => {
        if (reader.sawFile.value) preloadPages();
        const { startLoading } = pagesModule.value ?? {};
        reader.prefetch = startLoading && ((_, page) => startLoading(reader, page));
      }),
    [reader],
  );
  const open = reader.pages.open.value.length > 0;
  // Chosen once for each opening, since a change of component would lose its pages.
  const Pages = useMemo(() => pagesModule.peek()?.OpenPages ?? LazyPages, [open]);
  if (!open) return null;
  return (
    <aside class={fitsBeside.value ? "reader beside" : "reader"} aria-label="Reader">
      <Pages reader={reader} />
    </aside>
  );
}

/** Gets the code viewer ready before the first tap. A failure is shown when a page is opened. */
function preloadPages(): void {
  if (loading) return;
  loadPages().then(
    ({ warmUp }) => setTimeout(warmUp),
    () => {},
  );
}
