/** Text and code, with tools to search it and to move about in it. */

import type { Extension } from "@codemirror/state";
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
import { FollowButton } from "./FollowButton";
import { LineBar } from "./input-bars";
import { MatchList } from "./MatchList";
import { SearchBar } from "./SearchBar";
import { useSearch } from "./use-search";
import { SourceEditor } from "./source-editor";

interface Props extends TextViewerProps, InlineProps {
  /** A line to mark and to scroll to at first. */
  position?: Position;
  /** A line to put at the top at first, where the user was before. It outranks `position`. */
  topLine?: number;
  /** Reports the line at the top, or undefined at the end of a log. */
  onScroll?: (line: number | undefined) => void;
  /** Added to the editor when that is made. Its positions are those of the source's buffer. */
  extension?: Extension;
}

/** Shows text as it is written, with line numbers, syntax colours and ANSI colours. */
export function CodeViewer(props: Props): JSX.Element {
  const { text, fileName = "", position, topLine, tools, inline } = props;
  const source = useTextSource(text);
  const parent = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<SourceEditor>();
  const [bar, setBar] = useState<"search" | "line">();

  useAbortableEffect(
    (abort) => {
      if (!parent.current) return;
      const created = new SourceEditor(parent.current, source, fileName, abort, props.extension);
      if (topLine) created.returnTo(topLine, position);
      else if (position) created.goTo(position);
      created.onScroll = props.onScroll;
      setEditor(created);
      if (inline) return;
      const onKey = (event: KeyboardEvent): void => {
        if (event.key !== "f" || !(event.ctrlKey || event.metaKey)) return;
        if (parent.current?.closest("[inert]")) return;
        event.preventDefault();
        setBar("search");
        area.querySelector<HTMLInputElement>(".input-bar input")?.select();
      };
      // Until the text is clicked, the focus is on whichever container around it can take it.
      const area = parent.current.closest<HTMLElement>("[tabindex]") ?? parent.current;
      area.addEventListener("keydown", onKey, { signal: abort });
    },
    [source, fileName, inline],
  );

  const { pager } = source;
  const search = useSearch(source, bar === "search" ? editor : undefined);
  const isListed = search !== undefined && search.view.value !== "text";
  const closeBar = (): void => {
    setBar(undefined);
    editor?.view.focus();
  };
  return (
    <>
      {pager && (!search || pager.following.value) && (
        <PagingBanner source={source} pager={pager} />
      )}
      <div class={inline ? "code-viewer inline" : "code-viewer"} style={textSizeStyle()}>
        <div ref={parent} inert={isListed} />
        <LoadingState source={source} />
        {pager && <CountProgress source={source} pager={pager} editor={editor} />}
        {editor && isListed && <MatchList search={search} editor={editor} />}
      </div>
      {editor && search && (
        <SearchBar search={search} editor={editor} source={source} onClose={closeBar} />
      )}
      {editor && bar === "line" && <LineBar editor={editor} onClose={closeBar} />}
      {!bar && !inline && (
        <Toolbar>
          {tools}
          <ToolButton icon="search" label="Search" onClick={() => setBar("search")} />
          <ToolButton icon="hash" label="Go to line" onClick={() => setBar("line")} />
          <WrapButton />
          <TextSizeButtons />
          {pager?.canFollow && <FollowButton pager={pager} />}
        </Toolbar>
      )}
    </>
  );
}

interface PagingProps {
  source: TextSource;
  pager: Pager;
}

/** Lies over the text, so that it moves nothing when it comes and goes. */
function CountProgress(props: PagingProps & { editor?: SourceEditor }): JSX.Element | null {
  const { source, pager, editor } = props;
  const [counted, seeking] = [pager.counted.value, pager.seeking.value];
  if (counted === undefined && !seeking) return null;
  const { size } = source.extent.value;
  const progress = `Counting lines: ${formatSize(counted ?? 0)} of ${formatSize(size)}`;
  return (
    <div class="count-progress delayed">
      <Banner text={counted === undefined ? "Loading…" : progress}>
        <TextButton onClick={() => (seeking ? editor?.cancel() : pager.stopCounting())}>
          Cancel
        </TextButton>
      </Banner>
    </div>
  );
}

/** Says which part of the file is shown, whenever that isn't all of it. */
function PagingBanner({ source, pager }: PagingProps): JSX.Element | null {
  const { start, end, size } = source.extent.value;
  if (pager.following.value) {
    return (
      <Banner text="Following.">
        <TextButton onClick={() => pager.stop()}>Stop</TextButton>
      </Banner>
    );
  }
  if (!source.openAt) return null;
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
