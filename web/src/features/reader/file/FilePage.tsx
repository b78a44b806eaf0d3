/** One file, in the viewer that suits it. */

import type { ComponentChildren, FunctionComponent, JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Position } from "../../../model/paths/position";
import { baseName, directoryOf, extensionOf, formatSize } from "../../../model/paths/names";
import { OpenFile } from "./open-file";
import { readsOf } from "../../../client/files/reads";
import { Action, Blank, Header, Notice, Progress, Refusal, Tool, usePage, Waiting } from "../page-parts";
import { useAbortable } from "../../../ui/viewers/hooks";
import type { Reader } from "..";
import { lazy } from "../../../ui/lazy";
import { useAction } from "../../../ui/second-tap";
import { toastError } from "../../../ui/toast";
import type { Page } from "../page-stack";
import type { TextWindow } from "./file-text";
import { afterPaint } from "../../../ui/viewers/code/editor";
import { FileMenu, useSaving } from "./FileMenu";
import { ImageView, SvgView } from "../../../ui/viewers/image/ImageViewer";
import { languageOfFile } from "../../../ui/viewers/code/languages";
import { TextView } from "../../../ui/viewers/code/CodeViewer";

const PDF_NEEDS = "On an iPhone or iPad, PDFs need iOS 17.4, and are only supported from iOS 18.";

export const DirectoryPage = lazy(async () => (await import("../lists/FilesPage")).DirectoryPage);
const MarkdownView = lazy(
  async () => (await import("../../../ui/viewers/markdown/MarkdownViewer")).MarkdownView,
);
const TableView = lazy(async () => (await import("../../../ui/viewers/table/TableViewer")).TableView);
const PdfView = lazy(async () => (await import("../../../ui/viewers/pdf/PdfViewer")).PdfView, PDF_NEEDS);
/** pdf.js needs this, which came with iOS 17.4. */
const showsPdfs = "withResolvers" in Promise;

export interface RenderedProps {
  text: TextWindow;
  path: string;
  /** The switch to the source. */
  children: ComponentChildren;
}

interface Rendering {
  name: string;
  View: FunctionComponent<RenderedProps>;
  maxBytes: number;
}

const MARKDOWN = { name: "Preview", View: MarkdownView, maxBytes: 1 << 20 };
const TABLE = { name: "Table", View: TableView, maxBytes: Infinity };
const SVG = { name: "Picture", View: SvgView, maxBytes: 8 << 20 };
const RENDERINGS = new Map<string, Rendering>([
  ["md", MARKDOWN],
  ["markdown", MARKDOWN],
  ["mdx", MARKDOWN],
  ["csv", TABLE],
  ["tsv", TABLE],
  ["svg", SVG],
]);
/** Names only say what to get ready while the answer is on its way. */
const HARDLY_TEXT = /\.(?:png|jpe?g|gif|webp|avif|bmp|ico|pdf)$/i;

/** A hidden page paints nothing, so it waits no longer than this. */
const HIDDEN_PAINT_MS = 200;

type FileLocation = Page & { kind: "file" };

const ahead = new WeakMap<Page, OpenFile>();

/** Starts to load a page's file before the page is drawn. */
export function readAhead(reader: Reader, page: FileLocation): OpenFile {
  const { path, position } = page;
  const structured = RENDERINGS.has(extensionOf(path)) || languageOfFile(path);
  const file = new OpenFile(readsOf(reader.source.files), path, !position && !structured);
  // Decoding the chunks behind the first would keep its text from being drawn.
  const stop = file.text.buffer.listen(({ insert }) => {
    if (!insert) return;
    stop();
    reader.machine.files.pause(nextPaint());
  });
  file.load();
  ahead.set(page, file);
  return file;
}

function nextPaint(): Promise<void> {
  return new Promise((resolve) => {
    afterPaint(resolve);
    setTimeout(resolve, HIDDEN_PAINT_MS);
  });
}

export function FilePage({ page }: { page: FileLocation }): JSX.Element {
  const { path, position } = page;
  const { reader, covered } = usePage();
  const file = useMemo(() => {
    const loading = ahead.get(page) ?? readAhead(reader, page);
    ahead.delete(page);
    return loading;
  }, []);
  useLayoutEffect(() => () => file.stop(), []);
  useAbortable((abort) => covered || file.watch(abort, () => !document.hidden), [covered]);
  const [menu, setMenu] = useState(false);
  const saving = useSaving(file);

  if (file.content.value?.kind === "directory") return <DirectoryPage path={path} />;
  const real = file.head.value?.path ?? path;
  return (
    <>
      <Header title={baseName(real)} place={directoryOf(real)}>
        <Tool icon="more" label="File actions" onClick={() => setMenu(true)} />
      </Header>
      {saving.progress}
      <Warnings file={file} />
      <Body file={file} position={position} onDownload={() => saving.start("download")} />
      {menu && <FileMenu file={file} onSave={saving.start} onClose={() => setMenu(false)} />}
    </>
  );
}

function Warnings({ file }: { file: OpenFile }): JSX.Element | null {
  const reload = <Action onClick={() => file.load()}>Reload</Action>;
  const failure = file.text.failure.value;
  if (failure) {
    return (
      <Notice failed text={`Only part of the file was read. ${failure}`}>
        {reload}
      </Notice>
    );
  }
  if (file.outdated.value === "gone") return <Notice text="This file has been moved or deleted." />;
  return file.outdated.value ? <Notice text="This file has changed.">{reload}</Notice> : null;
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
      <div class="empty reader-waiting">
        <Progress received={received} size={size} onCancel={cancel} />
      </div>
    );
  }
  const download = (
    <button class="button primary" onClick={downloading.run}>
      Download
    </button>
  );
  switch (content?.kind) {
    case "image":
      return <ImageView source={content.blob} name={baseName(file.path)} />;
    case "pdf":
      if (showsPdfs) return <PdfView key={content.blob} blob={content.blob} />;
      return (
        <Blank icon="file" title="This browser is too old for PDFs" text={PDF_NEEDS}>
          {download}
        </Blank>
      );
    case "refused":
      return <Refusal error={content.error} onRetry={() => file.load()} />;
    case "held": {
      const { as } = content;
      return as === "binary" ? (
        <Blank
          icon="file"
          title="No preview"
          text={`This file of ${formatSize(size)} is not text, a picture or a PDF.`}
        >
          {download}
        </Blank>
      ) : (
        <Blank
          icon="file"
          title={as === "pdf" ? "A large PDF" : "A large image"}
          text={`Showing it fetches ${formatSize(size)}.`}
        >
          <button class="button primary" onClick={() => file.loadHeld(as)}>
            Show it
          </button>
        </Blank>
      );
    }
    default:
      if (!content && HARDLY_TEXT.test(file.path)) return <Waiting />;
      return <Text file={file} position={position} />;
  }
}

/** A view that has been shown stays in place, so switching back keeps its position. */
function Text({ file, position }: Omit<BodyProps, "onDownload">): JSX.Element {
  const { text } = file;
  const path = file.head.value?.path ?? file.path;
  const rendering = RENDERINGS.get(extensionOf(file.path));
  const [source, setSource] = useState(position !== undefined);
  const [switched, setSwitched] = useState(false);
  const tooLarge = rendering && (file.head.value?.size ?? 0) > rendering.maxBytes;
  if (!rendering || tooLarge) {
    return (
      <>
        {tooLarge && <Notice text="This is too large to render, so here is its source." />}
        <TextView text={text} path={file.path} position={position} />
      </>
    );
  }
  const toggle = (label: string): JSX.Element => (
    <Action
      onClick={() => {
        if (source && (text.following.peek() || text.buffer.start > 0)) file.load();
        setSource(!source);
        setSwitched(true);
      }}
    >
      {label}
    </Action>
  );
  return (
    <div class="reader-layers">
      {(source || switched) && (
        <div inert={!source}>
          <TextView text={text} path={file.path} position={position}>
            {toggle(rendering.name)}
          </TextView>
        </div>
      )}
      {(!source || switched) && (
        <div inert={source}>
          <rendering.View text={text} path={path}>
            {toggle("Source")}
          </rendering.View>
        </div>
      )}
    </div>
  );
}
