/** Text and code, with tools to search it and to move about in it. */

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { formatSize } from "../../../model/paths/names";
import type { Position } from "../../../model/paths/position";
import {
  Banner,
  Loading,
  TextButton,
  TextSizeButtons,
  ToolButton,
  Toolbar,
  WrapButton,
  textSizeStyle,
} from "../controls";
import { useAbortableEffect } from "../hooks";
import type { InlineProps, TextViewerProps } from "../props";
import { type Pager, type TextSource, useTextSource } from "../text/source";
import { LineBar, SearchBar } from "./input-bars";
import { SourceEditor } from "./source-editor";

interface Props extends TextViewerProps, InlineProps {
  /** A line to mark and to scroll to at first. */
  position?: Position;
}

/** Shows text as it is written, with line numbers, syntax colours and ANSI colours. */
export function CodeViewer({ text, fileName = "", position, tools, inline }: Props): JSX.Element {
  const source = useTextSource(text);
  const parent = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<SourceEditor>();
  const [bar, setBar] = useState<"search" | "line">();

  useAbortableEffect(
    (abort) => {
      if (!parent.current) return;
      const created = new SourceEditor(parent.current, source, fileName, abort);
      if (position) created.goTo(position);
      setEditor(created);
      if (inline) return;
      const onKey = (event: KeyboardEvent): void => {
        if (event.key !== "f" || !(event.ctrlKey || event.metaKey)) return;
        event.preventDefault();
        setBar("search");
      };
      // Until the text is clicked, the focus is on whichever container around it can take it.
      const area = parent.current.closest<HTMLElement>("[tabindex]") ?? parent.current;
      area.addEventListener("keydown", onKey, { signal: abort });
    },
    [source, fileName, inline],
  );

  const { pager } = source;
  const closeBar = (): void => {
    setBar(undefined);
    editor?.view.focus();
  };
  return (
    <>
      {pager && <PagingBanner source={source} pager={pager} onCancel={() => editor?.cancel()} />}
      <div class={inline ? "code-viewer inline" : "code-viewer"} style={textSizeStyle()}>
        <div ref={parent} />
        <LoadingState source={source} />
      </div>
      {editor && bar === "search" && (
        <SearchBar editor={editor} source={source} onClose={closeBar} />
      )}
      {editor && bar === "line" && <LineBar editor={editor} onClose={closeBar} />}
      {!bar && !inline && (
        <Toolbar>
          {tools}
          <ToolButton icon="search" label="Search" onClick={() => setBar("search")} />
          <ToolButton icon="hash" label="Go to line" onClick={() => setBar("line")} />
          <WrapButton />
          <TextSizeButtons />
          {pager && <FollowButton pager={pager} />}
        </Toolbar>
      )}
    </>
  );
}

function FollowButton({ pager }: { pager: Pager }): JSX.Element {
  const following = pager.following.value;
  const toggle = (): void => (following ? pager.stop() : void pager.follow());
  return <ToolButton icon="follow" label="Follow" pressed={following} onClick={toggle} />;
}

interface PagingProps {
  source: TextSource;
  pager: Pager;
  onCancel: () => void;
}

/** Says which part of the file is shown, whenever that isn't all of it. */
function PagingBanner({ source, pager, onCancel }: PagingProps): JSX.Element | null {
  const { start, end, size } = source.extent.value;
  if (pager.following.value) {
    const reset = pager.wasReset.value
      ? " The file was truncated or replaced, and began again."
      : "";
    return (
      <Banner text={`Following.${reset}`}>
        <TextButton onClick={() => pager.stop()}>Stop</TextButton>
      </Banner>
    );
  }
  if (pager.seeking.value) {
    return (
      <Banner text={`Counting lines: ${formatSize(end)} of ${formatSize(size)}`}>
        <TextButton onClick={onCancel}>Cancel</TextButton>
      </Banner>
    );
  }
  if (start === 0 && size <= source.buffer.maxBytes && (end === size || source.loading.value))
    return null;
  const held = formatSize(end - start);
  const middle = `${held} at ${Math.floor((100 * start) / size)}%`;
  const part = start === 0 ? `The first ${held}` : end === size ? `The last ${held}` : middle;
  return (
    <Banner text={`${part} of ${formatSize(size)}`}>
      <TextButton onClick={() => pager.toStart()}>Start</TextButton>
      <TextButton onClick={() => pager.toEnd()}>End</TextButton>
    </Banner>
  );
}

/** Lies over the editor: a progress bar, a spinner, or a note that there is no text. */
function LoadingState({ source }: { source: TextSource }): JSX.Element | null {
  const { start, end, size, atEnd } = source.extent.value;
  if (source.loading.value && end > start) {
    const done = size <= source.buffer.maxBytes ? end / size : undefined;
    return <progress class="thin code-progress" aria-label="Loading" value={done} />;
  }
  if (source.buffer.length > 0) return null;
  if (source.loading.value) return <Loading />;
  return atEnd ? <p class="empty">This file is empty.</p> : null;
}
