/** One file, in the viewer that suits it. */

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { baseName, directoryOf, formatSize } from "../../../model/paths/names";
import type { Position } from "../../../model/paths/position";
import { lazy } from "../../../ui/lazy";
import { useAction } from "../../../ui/second-tap";
import { toastError } from "../../../ui/toast";
// Not from the index, so that the first text needn't wait for one more request.
import { CodeViewer } from "../../../ui/viewers/code/CodeViewer";
import { Banner, EmptyState, Loading, TextButton, ToolButton } from "../../../ui/viewers/controls";
import { likelyBlobTypeOf, textTypeOf } from "../../../ui/viewers/file-types";
import { useAbortableEffect } from "../../../ui/viewers/hooks";
import { ErrorState, Header, TransferProgress, usePage } from "../page-parts";
import type { FilePageEntry } from "../page-stack";
import { FileMenu, useSaving } from "./FileMenu";
import { DocumentLinks } from "./markdown-links";
import type { OpenFile } from "./open-file";
import { startLoading } from "./start-loading";

/** The page of a directory, which a path that was opened as a file may turn out to be. */
export const DirectoryPage = lazy(async () => (await import("../lists/FilesPage")).DirectoryPage);

/** Loads a file, and watches it for changes while the page is on top. */
export function FilePage({ page }: { page: FilePageEntry }): JSX.Element {
  const { path, position } = page;
  const { reader, covered } = usePage();
  const file = useMemo(() => {
    const loading = page.prefetched ?? startLoading(reader.scope.files, page);
    page.prefetched = undefined;
    return loading;
  }, []);
  useLayoutEffect(() => () => file.stop(), []);
  useAbortableEffect((abort) => covered || file.watch(abort, () => !document.hidden), [covered]);
  const [menu, setMenu] = useState(false);
  const saving = useSaving(file);

  if (file.content.value?.kind === "directory") return <DirectoryPage path={path} />;
  const real = file.head.value?.path ?? path;
  return (
    <>
      <Header title={baseName(real)} directory={directoryOf(real)}>
        <ToolButton icon="more" label="File actions" onClick={() => setMenu(true)} />
      </Header>
      {saving.progress}
      <Warnings file={file} />
      <Body file={file} position={position} onDownload={() => saving.start("download")} />
      {menu && <FileMenu file={file} onSave={saving.start} onClose={() => setMenu(false)} />}
    </>
  );
}

function Warnings({ file }: { file: OpenFile }): JSX.Element | null {
  const reload = <TextButton onClick={() => file.load()}>Reload</TextButton>;
  const failure = file.text.failure.value;
  if (failure) {
    return (
      <Banner failed text={`Only part of the file was read. ${failure}`}>
        {reload}
      </Banner>
    );
  }
  if (file.outdated.value === "gone") return <Banner text="This file has been moved or deleted." />;
  return file.outdated.value ? <Banner text="This file has changed.">{reload}</Banner> : null;
}

interface BodyProps {
  file: OpenFile;
  position?: Position;
  onDownload: () => void;
}

function Body({ file, position, onDownload }: BodyProps): JSX.Element {
  const content = file.content.value;
  const size = file.head.value?.size ?? 0;
  const received = file.received.value;
  const { reader } = usePage();
  const downloading = useAction(onDownload, toastError);
  if (received !== undefined) {
    const cancel = (): void => (content ? file.stop() : reader.pages.back());
    return (
      <div class="empty delayed">
        <TransferProgress received={received} size={size} onCancel={cancel} />
      </div>
    );
  }
  const download = (
    <button class="button primary" onClick={downloading.run}>
      Download
    </button>
  );
  switch (content?.kind) {
    case "blob":
      return (
        <content.type.Viewer blob={content.blob} fileName={file.path} downloadButton={download} />
      );
    case "refused":
      return <ErrorState error={content.error} onRetry={() => file.load()} />;
    case "binary":
      return (
        <EmptyState
          icon="file"
          title="No preview"
          text={`This file of ${formatSize(size)} is not text, a picture or a PDF.`}
        >
          {download}
        </EmptyState>
      );
    case "large":
      return (
        <EmptyState
          icon="file"
          title={`A large ${content.type.label}`}
          text={`Showing it fetches ${formatSize(size)}.`}
        >
          <button class="button primary" onClick={() => file.loadLarge(content.type)}>
            Show it
          </button>
        </EmptyState>
      );
    default:
      // For any other name, a text viewer is set up while the daemon's answer is on its way.
      if (!content && likelyBlobTypeOf(file.path)) return <Loading />;
      return <TextBody file={file} position={position} />;
  }
}

/** The source, or the rendered form. Once shown, each stays mounted and so keeps its position. */
function TextBody({ file, position }: Omit<BodyProps, "onDownload">): JSX.Element {
  const { reader, covered } = usePage();
  const { text } = file;
  const path = file.head.value?.path ?? file.path;
  const links = useMemo(() => new DocumentLinks(reader, directoryOf(path)), [path]);
  const [showSource, setShowSource] = useState(position !== undefined);
  const [switched, setSwitched] = useState(false);
  // Following takes one of the channel's two reads, which the page on top needs.
  useEffect(() => () => void (text.following.peek() && text.stop()), [covered]);

  const type = textTypeOf(file.path);
  const tooLarge = type && (file.head.value?.size ?? 0) > type.maxBytes;
  if (!type || tooLarge) {
    return (
      <>
        {tooLarge && <Banner text="This is too large to render, so here is its source." />}
        <CodeViewer text={text} fileName={file.path} position={position} />
      </>
    );
  }
  const toggle = (label: string): JSX.Element => (
    <TextButton
      onClick={() => {
        if (showSource && (text.following.peek() || text.buffer.start > 0)) file.load();
        setShowSource(!showSource);
        setSwitched(true);
      }}
    >
      {label}
    </TextButton>
  );
  return (
    <div class="reader-layers">
      {(showSource || switched) && (
        <div inert={!showSource}>
          <CodeViewer
            text={text}
            fileName={file.path}
            position={position}
            tools={toggle(type.label)}
          />
        </div>
      )}
      {(!showSource || switched) && (
        <div inert={showSource}>
          <type.Viewer text={text} fileName={path} links={links} tools={toggle("Source")} />
        </div>
      )}
    </div>
  );
}
