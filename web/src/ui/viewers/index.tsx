/**
 * The viewers: components that show text or a blob from their props, wherever it came from. Each
 * fetches its code and its CSS when it is first drawn.
 *
 * A viewer fills its parent, which must be a flex column with a height, and has a toolbar at the
 * bottom. The Markdown, code and diff viewers can instead be `inline`. file-types.ts chooses the
 * viewer for a file.
 */

import type { JSX } from "preact";
import { lazy } from "../lazy";
import { EmptyState } from "./controls";
import type { BlobViewerProps } from "./props";

/** Rendered Markdown. */
export const MarkdownViewer = lazy(
  async () => (await import("./markdown/MarkdownViewer")).MarkdownViewer,
);

/** Plain text and code. */
export const CodeViewer = lazy(async () => (await import("./code")).CodeViewer);

/** The unified diff of one file. */
export const DiffViewer = lazy(async () => (await import("./diff/DiffViewer")).DiffViewer);

/** CSV and TSV. */
export const TableViewer = lazy(async () => (await import("./table/TableViewer")).TableViewer);

/** JSON and JSON Lines. */
export const JsonViewer = lazy(async () => (await import("./json/JsonViewer")).JsonViewer);

/** A Jupyter notebook. */
export const NotebookViewer = lazy(
  async () => (await import("./notebook/NotebookViewer")).NotebookViewer,
);

/** Video and audio. */
export const MediaViewer = lazy(async () => (await import("./media/MediaViewer")).MediaViewer);

// These two need no library, and are too small to be worth a request of their own.
export { ImageViewer, SvgViewer } from "./image/ImageViewer";

const PDF_NEEDS = "On an iPhone or iPad, PDFs need iOS 17.4, and are only supported from iOS 18.";
const LazyPdfViewer = lazy(async () => (await import("./pdf/PdfViewer")).PdfViewer, PDF_NEEDS);

/** A PDF, if the browser can run pdf.js. */
export function PdfViewer({ blob, downloadButton }: BlobViewerProps): JSX.Element {
  // pdf.js needs this, which came with iOS 17.4.
  if ("withResolvers" in Promise) return <LazyPdfViewer key={blob} blob={blob} />;
  return (
    <EmptyState icon="file" title="This browser is too old for PDFs" text={PDF_NEEDS}>
      {downloadButton}
    </EmptyState>
  );
}
