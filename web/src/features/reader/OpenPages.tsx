/** Draws the stack of pages. Covered pages stay in place, so Back finds them as they were left. */

import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Reader } from ".";
import { PageContext } from "./page-parts";
import { lazy } from "../../ui/lazy";
import type { Page } from "./page-stack";
import { readerTextSize, touchFirst } from "../../platform/storage/preferences";
import { DirectoryPage, FilePage } from "./file/FilePage";
import "./reader.css";

export { warmUp } from "../../ui/viewers/code/editor";
export { readAhead } from "./file/FilePage";

const FilesPage = lazy(async () => (await import("./lists/FilesPage")).FilesPage);
const ChoicePage = lazy(async () => (await import("./lists/ChoicePage")).ChoicePage);
const LinkPage = lazy(async () => (await import("./lists/ChoicePage")).LinkPage);
const DiffPage = lazy(async () => (await import("./file/DiffPage")).DiffPage);

/** Each page may hold 8 MiB of text. Deeper ones are read again when they are returned to. */
const KEPT_PAGES = 8;

export function Pane({ reader }: { reader: Reader }): JSX.Element {
  const pages = reader.pages.open.value;
  const stack = useRef<HTMLDivElement>(null);

  useEffect(() => {
    stack.current?.querySelector<HTMLElement>(".reader-page:last-child")?.focus();
  }, [pages.at(-1)]);
  useEffect(() => () => void (touchFirst || reader.taps.peek()?.screen.terminal.focus()), [reader]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const inDialog = (event.target as Element).closest("dialog");
    if (event.key === "Escape" && !event.defaultPrevented && !inDialog) reader.pages.back();
  };
  return (
    <div
      ref={stack}
      class="reader-stack"
      style={{ "--reader-size": `${readerTextSize.value}px` }}
      onKeyDown={onKeyDown}
    >
      {pages.map((page, index) => {
        const covered = index < pages.length - 1;
        return (
          index >= pages.length - KEPT_PAGES && (
            <section key={page} class="reader-page" inert={covered} tabIndex={-1}>
              <PageContext.Provider value={{ reader, covered, first: index === 0 }}>
                {draw(page)}
              </PageContext.Provider>
            </section>
          )
        );
      })}
    </div>
  );
}

function draw(page: Page): JSX.Element {
  switch (page.kind) {
    case "file":
      return <FilePage page={page} />;
    case "directory":
      return <DirectoryPage {...page} />;
    case "choice":
      return <ChoicePage {...page} />;
    case "link":
      return <LinkPage {...page} />;
    case "diff":
      return <DiffPage {...page} />;
    case "files":
      return <FilesPage />;
  }
}
