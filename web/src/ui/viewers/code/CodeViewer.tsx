/** Text and code, with the tools for moving about in it. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Position } from "../../../model/paths/position";
import { formatSize } from "../../../model/paths/names";
import { TEXT_CAP } from "../../../client/files/reads";
import {
  Action,
  Notice,
  SizeTools,
  Tool,
  Toolbar,
  WrapTool,
  usePage,
  Waiting,
} from "../../../features/reader/page-parts";
import { useAbortable } from "../hooks";
import type { TextWindow } from "../../../features/reader/file/file-text";
import { LineBar, SearchBar } from "./input-bars";
import { TextEditor } from "./source-editor";

interface Props {
  text: TextWindow;
  path: string;
  position?: Position;
  /** The switch to a rendered view, if there is one. */
  children?: ComponentChildren;
}

export function TextView({ text, path, position, children }: Props): JSX.Element {
  const { covered } = usePage();
  const parent = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<TextEditor>();
  const [bar, setBar] = useState<"search" | "line">();

  useAbortable((abort) => {
    if (!parent.current) return;
    const created = new TextEditor(parent.current, text, path, abort);
    if (position) created.goTo(position);
    setEditor(created);
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== "f" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setBar("search");
    };
    parent.current.closest("section")?.addEventListener("keydown", onKey, { signal: abort });
  }, []);
  // A channel has only two reads, and the page on top needs them.
  useEffect(() => () => void (text.following.peek() && text.stop()), [covered]);

  const following = text.following.value;
  const closeBar = (): void => {
    setBar(undefined);
    editor?.view.focus();
  };
  return (
    <>
      <Extent text={text} onCancel={() => editor?.cancel()} />
      <div class="reader-code">
        <div ref={parent} />
        <Vacancy text={text} />
      </div>
      {editor && bar === "search" && <SearchBar editor={editor} text={text} onClose={closeBar} />}
      {editor && bar === "line" && <LineBar editor={editor} onClose={closeBar} />}
      {!bar && (
        <Toolbar>
          {children}
          <Tool icon="search" label="Search" onClick={() => setBar("search")} />
          <Tool icon="hash" label="Go to line" onClick={() => setBar("line")} />
          <WrapTool />
          <SizeTools />
          <Tool
            icon="follow"
            label="Follow"
            pressed={following}
            onClick={() => (following ? text.stop() : void text.follow())}
          />
        </Toolbar>
      )}
    </>
  );
}

/** Says which part of the file this is, whenever it isn't all. */
function Extent({
  text,
  onCancel,
}: {
  text: TextWindow;
  onCancel: () => void;
}): JSX.Element | null {
  const { start, end, size } = text.extent.value;
  if (text.following.value) {
    const reset = text.wasReset.value
      ? " The file was truncated or replaced, and began again."
      : "";
    return (
      <Notice text={`Following.${reset}`}>
        <Action onClick={() => text.stop()}>Stop</Action>
      </Notice>
    );
  }
  if (text.seeking.value) {
    return (
      <Notice text={`Counting lines: ${formatSize(end)} of ${formatSize(size)}`}>
        <Action onClick={onCancel}>Cancel</Action>
      </Notice>
    );
  }
  if (start === 0 && size <= TEXT_CAP && (end === size || text.busy.value)) return null;
  const held = formatSize(end - start);
  const middle = `${held} at ${Math.floor((100 * start) / size)}%`;
  const part = start === 0 ? `The first ${held}` : end === size ? `The last ${held}` : middle;
  return (
    <Notice text={`${part} of ${formatSize(size)}`}>
      <Action onClick={() => text.toStart()}>Start</Action>
      <Action onClick={() => text.toEnd()}>End</Action>
    </Notice>
  );
}

function Vacancy({ text }: { text: TextWindow }): JSX.Element | null {
  const { start, end, size, atEnd } = text.extent.value;
  if (text.busy.value && end > start) {
    const done = size <= TEXT_CAP ? end / size : undefined;
    return <progress class="reader-loading" aria-label="Loading" value={done} />;
  }
  if (text.buffer.length > 0) return null;
  if (text.busy.value) return <Waiting />;
  return atEnd ? <p class="empty">This file is empty.</p> : null;
}
