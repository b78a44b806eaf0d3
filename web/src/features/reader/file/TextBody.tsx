/** A text file's source, or its rendered form. */

import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { commentsOf } from "../../../model/comments";
import { directoryOf, extensionOf } from "../../../model/paths/names";
import { lazy } from "../../../ui/lazy";
// Not from the index, so that the first text needn't wait for one more request.
import { CodeViewer } from "../../../ui/viewers/code/CodeViewer";
import { Banner, Loading, TextButton } from "../../../ui/viewers/controls";
import { textTypeOf } from "../../../ui/viewers/file-types";
import { commentableLines } from "../comments/commentable-lines";
import { usePage } from "../page-parts";
import type { FilePageEntry } from "../page-stack";
import { DocumentLinks } from "./markdown-links";
import { type OpenFile, unpackedName } from "./open-file";
import { updateView, viewOf } from "./view";

const HtmlViewer = lazy(async () => (await import("../preview/HtmlViewer")).HtmlViewer);

/**
 * Once shown, each of the two stays mounted and so keeps its position. Not so in a file that is too
 * large to hold: there the hidden source would page away the text that the rendered form shows.
 */
export function TextBody({ file, page }: { file: OpenFile; page: FilePageEntry }): JSX.Element {
  const { reader, covered } = usePage();
  const { text } = file;
  const path = file.head.value?.path ?? file.path;
  const name = unpackedName(file.path);
  const links = useMemo(() => new DocumentLinks(reader, directoryOf(path)), [path]);
  const commenting = useMemo(() => {
    const realPath = (): string => file.head.peek()?.path ?? file.path;
    return commentableLines(commentsOf(reader.session), text.buffer, realPath);
  }, []);
  const view = viewOf(reader, page);
  const [showSource, setShowSource] = useState(
    view.showSource ?? !!(page.position ?? (view.following || view.reading?.asText)),
  );
  const [switched, setSwitched] = useState(false);
  // Following takes one of the channel's two reads, which the page on top needs.
  useEffect(() => {
    if (!covered) return;
    text.pause();
    return () => text.resume();
  }, [covered]);

  const source = (tools?: JSX.Element): JSX.Element => (
    <CodeViewer
      text={text}
      fileName={name}
      position={view.following ? undefined : page.position}
      topLine={view.following ? undefined : view.topLine}
      onScroll={(topLine) => {
        file.topLine = topLine;
        updateView(reader, page, { topLine });
      }}
      tools={tools}
      extension={commenting}
    />
  );
  const toggle = (label: string): JSX.Element => (
    <TextButton
      onClick={() => {
        if (showSource && !text.isAsOpened) file.load({ from: "start" });
        updateView(reader, page, {
          showSource: !showSource,
          topLine: undefined,
          scrolled: undefined,
        });
        setShowSource(!showSource);
        setSwitched(true);
      }}
    >
      {label}
    </TextButton>
  );
  if (["html", "htm"].includes(extensionOf(file.path))) {
    // A hidden page would go on running, so only one of the two is mounted.
    if (showSource) return source(toggle("Preview"));
    if (!file.head.value) return <Loading />;
    const onNoOrigin = (): void => setShowSource(!switched);
    return <HtmlViewer key={path} path={path} tools={toggle("Source")} onNoOrigin={onNoOrigin} />;
  }
  const type = textTypeOf(name);
  const size = file.head.value?.size ?? 0;
  const tooLarge = type && size > type.maxBytes;
  if (!type || tooLarge) {
    return (
      <>
        {tooLarge && <Banner text="This is too large to render, so here is its source." />}
        {source()}
      </>
    );
  }
  const keepsBoth = switched && size <= text.buffer.maxBytes;
  return (
    <div class="reader-layers">
      {(showSource || keepsBoth) && <div inert={!showSource}>{source(toggle(type.label))}</div>}
      {(!showSource || keepsBoth) && (
        <div inert={showSource}>
          <type.Viewer
            text={text}
            fileName={unpackedName(path)}
            links={links}
            anchor={view.scrolled ? undefined : page.anchor}
            tools={toggle("Source")}
          />
        </div>
      )}
    </div>
  );
}
