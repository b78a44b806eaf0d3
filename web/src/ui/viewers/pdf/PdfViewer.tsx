/** A PDF as a column of pages, of which only those near the view are drawn. */

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { messageOf } from "../../../protocol/errors";
import { EmptyState, Loading } from "../controls";
import { useAbortableEffect, useTask } from "../hooks";
import { type PDFDocumentProxy, openPdf, paintPage } from "./render";
import { Zoom } from "../image/Zoom";
import "./pdf.css";

const MAX_PAGES = 5000;
/** During a pinch the old drawing is stretched. A sharp one is made after a pause this long. */
const REDRAW_MS = 150;

/** Shows one PDF. Give it a new `key` for another blob. */
export function PdfViewer({ blob }: { blob: Blob }): JSX.Element {
  const { value, error } = useTask(async (abort) => {
    const pdf = await openPdf(blob, abort);
    const { width, height } = (await pdf.getPage(1)).getViewport({ scale: 1 });
    return { pdf, ratio: width / height };
  }, []);
  if (error) return <EmptyState icon="alert" title="This can't be shown" text={messageOf(error)} />;
  return value ? <Pages {...value} /> : <Loading />;
}

interface Props {
  pdf: PDFDocumentProxy;
  /** The first page's width over its height, which is assumed for each page until it is drawn. */
  ratio: number;
}

function Pages({ pdf, ratio }: Props): JSX.Element {
  const column = useRef<HTMLDivElement>(null);
  const [current, setCurrent] = useState(1);
  const count = Math.min(pdf.numPages, MAX_PAGES);
  useAbortableEffect(
    (abort) =>
      column.current && paintInView(column.current, { pdf, ratio }, count, setCurrent, abort),
    [],
  );
  const cut = count < pdf.numPages ? `; only ${count} are shown` : "";
  const pageNumber = (
    <span class="toolbar-fact">
      Page {current} of {pdf.numPages}
      {cut}
    </span>
  );
  return (
    <Zoom label="PDF" tools={pageNumber}>
      <div ref={column} class="pdf-pages" />
    </Zoom>
  );
}

function paintInView(
  column: HTMLElement,
  { pdf, ratio }: Props,
  count: number,
  onCurrent: (page: number) => void,
  abort: AbortSignal,
): void {
  const hosts = Array.from({ length: count }, (): HTMLElement => {
    const host = document.createElement("div");
    host.className = "pdf-page";
    host.style.aspectRatio = String(ratio);
    return host;
  });
  column.append(...hosts);
  const painted = new Map<HTMLElement, AbortController>();
  const paint = async (host: HTMLElement): Promise<void> => {
    painted.get(host)?.abort();
    const run = new AbortController();
    painted.set(host, run);
    try {
      const page = await pdf.getPage(hosts.indexOf(host) + 1);
      const { width, height } = page.getViewport({ scale: 1 });
      host.style.aspectRatio = String(width / height);
      run.signal.throwIfAborted();
      await paintPage(page, host, host.clientWidth, run.signal);
    } catch (error) {
      if (run.signal.aborted || abort.aborted) return;
      const note = Object.assign(document.createElement("p"), { className: "empty" });
      note.textContent = `This page could not be drawn. ${messageOf(error)}`;
      host.replaceChildren(note);
    }
  };

  const root = column.parentElement;
  const near = new IntersectionObserver(
    (changes) => {
      for (const { target, isIntersecting } of changes) {
        const host = target as HTMLElement;
        if (isIntersecting) {
          void paint(host);
        } else {
          painted.get(host)?.abort();
          painted.delete(host);
          host.replaceChildren();
        }
      }
    },
    { root, rootMargin: "100%" },
  );
  for (const host of hosts) near.observe(host);
  root?.addEventListener("scroll", () => onCurrent(pageBeingRead(root, hosts)), { signal: abort });

  let width = column.clientWidth;
  let timer: ReturnType<typeof setTimeout> | undefined;
  const resized = new ResizeObserver(() => {
    if (column.clientWidth === width) return;
    width = column.clientWidth;
    clearTimeout(timer);
    timer = setTimeout(() => [...painted.keys()].forEach((host) => void paint(host)), REDRAW_MS);
  });
  resized.observe(column);
  abort.addEventListener("abort", () => {
    clearTimeout(timer);
    for (const observer of [near, resized]) observer.disconnect();
  });
}

/**
 * The page at a line that moves from the top of the view to its bottom as the document scrolls.
 * A fixed line would never reach the last pages when several fit on the screen.
 */
function pageBeingRead(scroller: HTMLElement, pages: HTMLElement[]): number {
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  const progress = scrollTop / Math.max(1, scrollHeight - clientHeight);
  const line = scroller.getBoundingClientRect().top + progress * clientHeight;
  return pages.findIndex((page) => page.getBoundingClientRect().bottom > line) + 1 || pages.length;
}
