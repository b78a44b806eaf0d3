/** Markdown, rendered. */

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { toastError } from "../../toast";
import { decodePercents } from "../../../model/paths/variants";
import { directoryOf } from "../../../model/paths/names";
import { Notice, SizeTools, Toolbar, usePage, Waiting } from "../../../features/reader/page-parts";
import { useAbortable } from "../hooks";
import type { RenderedProps } from "../../../features/reader/file/FilePage";
import { highlightBlock, renderMarkdown } from "./render";
import { LocalLinks } from "../../../features/reader/file/markdown-links";
import "./markdown.css";

export function MarkdownView({ text, path, children }: RenderedProps): JSX.Element {
  const { reader } = usePage();
  const article = useRef<HTMLElement>(null);
  const [outcome, setOutcome] = useState<"drawn" | "empty" | "failed">();
  const busy = text.busy.value;

  useAbortable(
    (abort) => {
      const element = article.current;
      if (busy || !element) return;
      try {
        element.replaceChildren(renderMarkdown(text.buffer.toString()));
      } catch {
        return setOutcome("failed");
      }
      setOutcome(text.buffer.length > 0 ? "drawn" : "empty");
      animate(element, new LocalLinks(reader, directoryOf(path), abort), abort);
    },
    [busy],
  );
  return (
    <>
      {outcome === "failed" && (
        <Notice failed text="This is nested too deeply to render. Its source can be read." />
      )}
      <div class="reader-prose" role="group" aria-label="Document" tabIndex={0}>
        <article ref={article} class="markdown" />
        {!outcome && <Waiting />}
        {outcome === "empty" && <p class="empty">This file is empty.</p>}
      </div>
      <Toolbar>
        {children}
        <SizeTools />
      </Toolbar>
    </>
  );
}

/** Images and colours come as they near the view. */
function animate(article: HTMLElement, links: LocalLinks, signal: AbortSignal): void {
  const nearing = new IntersectionObserver(
    (changes) => {
      for (const { target } of changes.filter(({ isIntersecting }) => isIntersecting)) {
        nearing.unobserve(target);
        if (target instanceof HTMLImageElement) links.load(target);
        else void highlightBlock(target as HTMLElement);
      }
    },
    { root: article.parentElement, rootMargin: "150%" },
  );
  for (const element of article.querySelectorAll("img[data-path], code[data-language]")) {
    nearing.observe(element);
  }
  signal.addEventListener("abort", () => nearing.disconnect());
  // Without its links a mention is still the text that the author wrote.
  links.linkMentions(article).catch(() => {});

  const onClick = (event: MouseEvent): void => {
    const clicked = event.target as Element;
    const target = (clicked.closest("a") ?? clicked.closest("img"))?.dataset.path;
    if (target === undefined) return;
    event.preventDefault();
    if (!target.startsWith("#")) {
      return void links.open(target).catch((error: unknown) => signal.aborted || toastError(error));
    }
    const anchor = CSS.escape(decodePercents(target.slice(1)).toLowerCase());
    const heading = article.querySelector(`[data-anchor="${anchor}"]`);
    const { top } = article.parentElement?.getBoundingClientRect() ?? { top: 0 };
    if (heading) article.parentElement?.scrollBy(0, heading.getBoundingClientRect().top - top - 12);
  };
  article.addEventListener("click", onClick, { signal });
}
