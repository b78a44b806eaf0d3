/** One file, in the viewer that suits it. */

import { effect } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { baseName, directoryOf, formatSize } from "../../../model/paths/names";
import { lazy } from "../../../ui/lazy";
import { useAction } from "../../../ui/second-tap";
import { toastError } from "../../../ui/toast";
import { Banner, EmptyState, Loading, TextButton, ToolButton } from "../../../ui/viewers/controls";
import { likelyBlobTypeOf } from "../../../ui/viewers/file-types";
import { useAbortableEffect } from "../../../ui/viewers/hooks";
import { CommentBar } from "../comments/CommentBar";
import { lastSaved, useHasEdit } from "../edit/stored-edit";
import { ErrorState, Header, TransferProgress, usePage } from "../page-parts";
import type { FilePageEntry } from "../page-stack";
import { EncodingSheet } from "./EncodingSheet";
import { FileMenu, useSaving } from "./FileMenu";
import { useKeptScroll } from "./kept-scroll";
import { EncodingNotice, ReadNotices } from "./Notices";
import { type OpenFile, unpackedName } from "./open-file";
import { startLoading } from "./start-loading";
import { TextBody } from "./TextBody";
import { updateView, viewOf } from "./view";
import { watch } from "./watch";

/** About as many as a tall window shows. */
const LINES_IN_VIEW = 50;

/** The page of a directory, which a path that was opened as a file may turn out to be. */
export const DirectoryPage = lazy(async () => (await import("../lists/FilesPage")).DirectoryPage);

/** Loads a file, and watches it for changes while the page is on top. */
export function FilePage({ page }: { page: FilePageEntry }): JSX.Element {
  const { path } = page;
  const { reader, covered } = usePage();
  const file = useMemo(() => {
    const loading = page.prefetched ?? startLoading(reader, page);
    page.prefetched = undefined;
    return loading;
  }, []);
  useLayoutEffect(() => {
    const stops = [
      file.reading.subscribe((reading) => updateView(reader, page, { reading })),
      // While the file loads, whether it will be followed again is not settled.
      effect(() => {
        const following = file.text.following.value;
        if (!file.text.loading.value) updateView(reader, page, { following });
      }),
      () => file.stop(),
    ];
    return () => stops.forEach((stop) => stop());
  }, []);
  useAbortableEffect((abort) => covered || watch(file, abort, () => !document.hidden), [covered]);
  const [sheet, setSheet] = useState<"menu" | "encoding">();
  const [closeSheet, listEncodings] = [() => setSheet(undefined), () => setSheet("encoding")];
  const body = useRef<HTMLDivElement>(null);
  useKeptScroll(body, viewOf(reader, page).scrolled, (scrolled) =>
    updateView(reader, page, { scrolled }),
  );
  const saving = useSaving(file);
  const real = file.head.value?.path ?? path;
  const hasEdit = useHasEdit(reader.session.machine.id, real);
  useLayoutEffect(() => {
    const before = lastSaved.peek();
    return lastSaved.subscribe(
      (saved) => saved !== before && saved?.path === real && file.reload(),
    );
  }, [real]);
  const edit = (): void => {
    const { charset } = file.reading.peek();
    reader.open({ kind: "edit", path: real, line: lineInUse(file, page), charset });
  };

  if (file.content.value?.kind === "directory") return <DirectoryPage path={path} />;
  const isText = file.content.value?.kind === "text";
  return (
    <>
      <Header title={baseName(real)} directory={directoryOf(real)}>
        {isText && <ToolButton icon="edit" label="Edit" onClick={edit} />}
        <ToolButton icon="more" label="File actions" onClick={() => setSheet("menu")} />
      </Header>
      {saving.progress}
      {hasEdit && (
        <Banner text="You have an unsaved edit of this file.">
          <TextButton onClick={edit}>Open it</TextButton>
        </Banner>
      )}
      <ReadNotices file={file} />
      <EncodingNotice file={file} onList={listEncodings} />
      <div ref={body} class="file-body">
        <Body file={file} page={page} onDownload={() => saving.start("download")} />
      </div>
      <CommentBar />
      {sheet === "menu" && (
        <FileMenu
          file={file}
          onSave={saving.start}
          onEncoding={listEncodings}
          onClose={closeSheet}
        />
      )}
      {sheet === "encoding" && (
        <EncodingSheet
          current={file.text.charset}
          onChoose={(charset) => file.readAs({ charset })}
          onClose={closeSheet}
        />
      )}
    </>
  );
}

/** The line that the page was opened at, unless the user has scrolled away from it. */
function lineInUse({ topLine }: OpenFile, { position }: FilePageEntry): number | undefined {
  const isNear =
    position && (!topLine || (position.line >= topLine && position.line < topLine + LINES_IN_VIEW));
  return isNear ? position.line : topLine;
}

interface BodyProps {
  file: OpenFile;
  page: FilePageEntry;
  onDownload: () => void;
}

function Body({ file, page, onDownload }: BodyProps): JSX.Element {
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
  const asText = (
    <button class="button" onClick={() => file.showAsText(true)}>
      Show as text
    </button>
  );
  const name = unpackedName(file.path);
  const subject = file.isUnpacked
    ? "What this file unpacks to"
    : `This file of ${formatSize(size)}`;
  switch (content?.kind) {
    case "blob":
      return <content.type.Viewer blob={content.blob} fileName={name} downloadButton={download} />;
    case "refused":
      return <ErrorState error={content.error} onRetry={() => file.load()} />;
    case "binary":
      return (
        <EmptyState
          icon="file"
          title="No preview"
          text={`${subject} doesn't look like text, and has no viewer.`}
        >
          {download}
          {asText}
        </EmptyState>
      );
    case "packed":
      return (
        <EmptyState
          icon="file"
          title="A gzipped file"
          text="Upgrade Transom on the machine to read gzipped files here."
        >
          {download}
          {asText}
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
      if (!content && likelyBlobTypeOf(name)) return <Loading />;
      return <TextBody file={file} page={page} />;
  }
}
