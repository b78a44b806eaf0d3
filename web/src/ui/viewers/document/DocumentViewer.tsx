/** What Markdown and notebooks share: a page of prose with links, an outline and a search. */

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { messageOf } from "../../../protocol/errors";
import { toastError } from "../../toast";
import { Loading, TextSizeButtons, ToolButton, Toolbar, textSizeStyle } from "../controls";
import { useFindKey } from "../RenderedSearchBar";
import { useAbortableEffect } from "../hooks";
import { PartNotice, holdsPart } from "../PartNotice";
import type { InlineProps, TextViewerProps } from "../props";
import { SourceInstead } from "../SourceInstead";
import { useTextSource } from "../text/source";
import { activate } from "./activate";
import { DocumentSearch } from "./DocumentSearch";
import { Enlarged, type Tapped } from "./Enlarged";
import { KeepInView } from "./keep-in-view";
import { Outline } from "./Outline";
import { findAnchor, headingsOf } from "./sections";
import "../markdown/markdown.css";
import "./document.css";

interface Props extends TextViewerProps, InlineProps {
  /**
   * Makes sanitised elements of the text, or throws a sentence that says why it can't. Where it
   * leaves text out, an element has `data-shortened`.
   */
  render: (text: string) => DocumentFragment;
}

interface Drawn {
  article: HTMLElement;
  view: KeepInView;
  isEmpty: boolean;
  isPartial: boolean;
  hasHeadings: boolean;
}

/** Renders the text once all of it has arrived, and again if `text` or `links` changes. */
export function DocumentViewer(props: Props): JSX.Element {
  const { links, tools, inline, render } = props;
  const source = useTextSource(props.text);
  const loading = source.loading.value;
  const scroller = useRef<HTMLDivElement>(null);
  const [drawn, setDrawn] = useState<Drawn>();
  const [failure, setFailure] = useState<string>();
  const [searching, setSearching] = useState(false);
  const [overlay, setOverlay] = useState<"outline" | Tapped>();
  /** A reload of the file leaves the view where it is. */
  const anchor = useRef(props.anchor);
  useFindKey(scroller, () => setSearching(true));

  useAbortableEffect(
    (abort) => {
      const article = scroller.current?.querySelector("article");
      if (loading || !article) return;
      const text = source.buffer.toString();
      try {
        article.replaceChildren(render(text));
        setFailure(undefined);
      } catch (error) {
        article.replaceChildren();
        return setFailure(messageOf(error));
      }
      const ownScroller = inline ? null : scroller.current;
      const view = new KeepInView(article, ownScroller, abort);
      const goToAnchor = (fragment: string): void => {
        const target = findAnchor(article, fragment);
        if (target) view.show(target, "top");
        else toastError(new Error(`This document has no section “${fragment}”.`));
      };
      const enlarge = (picture: HTMLImageElement, at: Tapped["at"]) => setOverlay({ picture, at });
      activate(article, { scroller: ownScroller, links, goToAnchor, enlarge }, abort);
      if (anchor.current) goToAnchor(anchor.current);
      anchor.current = undefined;
      const hasHeadings = headingsOf(article).length > 0;
      const isPartial = holdsPart(source) || !!article.querySelector("[data-shortened]");
      setDrawn({ article, view, isEmpty: !text.trim(), isPartial, hasHeadings });
    },
    [source, loading, links, inline],
  );

  const closeOverlay = (): void => setOverlay(undefined);
  const closeSearch = (): void => {
    setSearching(false);
    scroller.current?.focus({ preventScroll: true });
  };
  const ready = !failure && !inline;
  return (
    <>
      {failure ? <SourceInstead {...props} reason={failure} /> : <PartNotice source={source} />}
      <div
        ref={scroller}
        class={inline ? "markdown-viewer inline" : "markdown-viewer"}
        style={textSizeStyle()}
        role="group"
        aria-label="Document"
        tabIndex={inline ? undefined : 0}
        hidden={failure !== undefined}
      >
        <article class="markdown" />
        {!drawn && <Loading />}
        {drawn?.isEmpty && <p class="empty">This file is empty.</p>}
      </div>
      {ready && drawn && searching && <DocumentSearch {...drawn} onClose={closeSearch} />}
      {ready && !(drawn && searching) && (
        <Toolbar>
          {tools}
          <ToolButton
            icon="outline"
            label="Outline"
            disabled={!drawn?.hasHeadings}
            onClick={() => setOverlay("outline")}
          />
          <ToolButton icon="search" label="Search" onClick={() => setSearching(true)} />
          <TextSizeButtons />
        </Toolbar>
      )}
      {drawn && overlay === "outline" && (
        <Outline
          article={drawn.article}
          onChoose={(heading) => {
            closeOverlay();
            drawn.view.show(heading, "top");
          }}
          onClose={closeOverlay}
        />
      )}
      {typeof overlay === "object" && <Enlarged {...overlay} onClose={closeOverlay} />}
    </>
  );
}
