/** Draws the stack of pages. Covered pages stay in place, so Back finds them as they were left. */

import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Reader } from "./reader";
import { PageContext } from "./page-parts";
import { lazy } from "../../ui/lazy";
import type { Page } from "./page-stack";
import { touchFirst } from "../../platform/storage/preferences";
import { DirectoryPage, FilePage } from "./file/FilePage";
import { passKeyToContent } from "./page-keys";
import "./reader.css";

export { warmUp } from "../../ui/viewers/code/editor";
export { startLoading } from "./file/start-loading";

const EditPage = lazy(async () => (await import("./edit/EditPage")).EditPage);
const FilesPage = lazy(async () => (await import("./lists/FilesPage")).FilesPage);
const ChoicePage = lazy(async () => (await import("./lists/ChoicePage")).ChoicePage);
const LinkPage = lazy(async () => (await import("./lists/ChoicePage")).LinkPage);
const ChangesPage = lazy(async () => (await import("./changes/ChangesPage")).ChangesPage);
const PreviewPage = lazy(async () => (await import("./preview/PreviewPage")).PreviewPage);
const DiffPage = lazy(async () => (await import("./changes/fallback/DiffPage")).DiffPage);

/** Each page may hold 8 MiB of text. Deeper ones are read again when they are returned to. */
const KEPT_PAGES = 8;

/** The open pages of a reader, one over the other. Escape goes back. */
export function OpenPages({ reader }: { reader: Reader }): JSX.Element {
  const pages = reader.pages.open.value;
  const stack = useRef<HTMLDivElement>(null);

  useEffect(() => {
    stack.current?.querySelector<HTMLElement>(".reader-page:last-child")?.focus();
  }, [pages.at(-1)]);
  useEffect(() => () => void (touchFirst || reader.links.peek()?.text.terminal.focus()), [reader]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const inDialog = (event.target as Element).closest("dialog");
    if (event.defaultPrevented || inDialog) return;
    if (event.key === "Escape") reader.pages.back();
    else passKeyToContent(event);
  };
  return (
    <div ref={stack} class="reader-stack" onKeyDown={onKeyDown}>
      {pages.map((page, index) => {
        const covered = index < pages.length - 1;
        return (
          index >= pages.length - KEPT_PAGES && (
            <section key={page} class="reader-page" inert={covered} tabIndex={-1}>
              <PageContext.Provider value={{ reader, covered, first: index === 0 }}>
                {contentOf(page)}
              </PageContext.Provider>
            </section>
          )
        );
      })}
    </div>
  );
}

function contentOf(page: Page): JSX.Element {
  switch (page.kind) {
    case "file":
      return <FilePage page={page} />;
    case "edit":
      return <EditPage page={page} />;
    case "directory":
      return <DirectoryPage {...page} />;
    case "choice":
      return <ChoicePage {...page} />;
    case "link":
      return <LinkPage {...page} />;
    case "changes":
      return <ChangesPage page={page} />;
    case "diff":
      return <DiffPage {...page} />;
    case "preview":
      return <PreviewPage page={page} />;
    case "files":
      return <FilesPage />;
  }
}
