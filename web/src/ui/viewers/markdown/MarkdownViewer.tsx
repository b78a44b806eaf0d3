/** Markdown, rendered. */

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { Banner, Loading, TextSizeButtons, Toolbar, textSizeStyle } from "../controls";
import { useAbortableEffect } from "../hooks";
import type { InlineProps, TextViewerProps } from "../props";
import { useTextSource } from "../text/source";
import { activate } from "./activate";
import { renderMarkdown } from "./render";
import "./markdown.css";

/** Renders the text once all of it has arrived, and again if `text` or `links` changes. */
export function MarkdownViewer(props: TextViewerProps & InlineProps): JSX.Element {
  const { links, tools, inline } = props;
  const source = useTextSource(props.text);
  const article = useRef<HTMLElement>(null);
  const [outcome, setOutcome] = useState<"drawn" | "empty" | "failed">();
  const loading = source.loading.value;

  useAbortableEffect(
    (abort) => {
      const element = article.current;
      if (loading || !element) return;
      try {
        element.replaceChildren(renderMarkdown(source.buffer.toString()));
      } catch {
        return setOutcome("failed");
      }
      setOutcome(source.buffer.length > 0 ? "drawn" : "empty");
      activate(element, inline ? null : element.parentElement, links, abort);
    },
    [source, loading, links, inline],
  );
  return (
    <>
      {outcome === "failed" && (
        <Banner failed text="This is nested too deeply to render. Its source can be read." />
      )}
      <div
        class={inline ? "markdown-viewer inline" : "markdown-viewer"}
        style={textSizeStyle()}
        role="group"
        aria-label="Document"
        tabIndex={inline ? undefined : 0}
      >
        <article ref={article} class="markdown" />
        {!outcome && <Loading />}
        {outcome === "empty" && <p class="empty">This file is empty.</p>}
      </div>
      {!inline && (
        <Toolbar>
          {tools}
          <TextSizeButtons />
        </Toolbar>
      )}
    </>
  );
}
