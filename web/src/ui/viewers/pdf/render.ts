/** Draws the pages of a PDF with pdf.js. A document's scripts, forms and links are ignored. */

import {
  GlobalWorkerOptions,
  type PDFDocumentProxy,
  type PDFPageProxy,
  TextLayer,
  getDocument,
} from "pdfjs-dist/legacy/build/pdf.mjs";
import workerUrl from "pdfjs-dist/legacy/build/pdf.worker.min.mjs?url";

export type { PDFDocumentProxy };

GlobalWorkerOptions.workerSrc = workerUrl;

/** Safari refuses a canvas with more than twice this many pixels. */
const MAX_PIXELS = 8 << 20;

/** Decoders for scanned pages, the two symbol fonts, and the maps for East Asian text. */
const ASSETS = import.meta.glob<string>(
  [
    "/node_modules/pdfjs-dist/wasm/{jbig2,openjpeg}.wasm",
    "/node_modules/pdfjs-dist/standard_fonts/Foxit{Symbol,Dingbats}.pfb",
    "/node_modules/pdfjs-dist/cmaps/*.bcmap",
  ],
  { query: "?url", import: "default", eager: true, exhaustive: true },
);

/** The build renames the assets, so pdf.js can't find them by a base URL. */
class BundledData {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const url = Object.entries(ASSETS).find(([path]) => path.endsWith(`/${filename}`))?.[1];
    if (!url) throw new Error(`${filename} is not part of the app.`);
    return new Uint8Array(await (await fetch(url)).arrayBuffer());
  }
}

/** Opens a document until `abort`. Rejects with a sentence for the user. */
export async function openPdf(blob: Blob, abort: AbortSignal): Promise<PDFDocumentProxy> {
  const data = await blob.arrayBuffer();
  abort.throwIfAborted();
  const task = getDocument({ data, BinaryDataFactory: BundledData, verbosity: 0 });
  abort.addEventListener("abort", () => void task.destroy());
  return task.promise.catch((error: Error) => {
    throw new Error(
      error.name === "PasswordException"
        ? "This PDF needs a password. Download it, and open it in another app."
        : `This PDF could not be opened. ${error.message}`,
    );
  });
}

/** Replaces what `host` holds with the page, drawn `width` CSS pixels wide. */
export async function paintPage(
  page: PDFPageProxy,
  host: HTMLElement,
  width: number,
  abort: AbortSignal,
): Promise<void> {
  const natural = page.getViewport({ scale: 1 });
  const sharpest = Math.sqrt(MAX_PIXELS / (natural.width * natural.height));
  const scale = Math.min(sharpest, (width * devicePixelRatio) / natural.width);
  const viewport = page.getViewport({ scale });
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [viewport.width, viewport.height];
  const painting = page.render({ canvas, viewport });
  abort.addEventListener("abort", () => painting.cancel());
  await painting.promise;

  const container = document.createElement("div");
  container.className = "pdf-text";
  container.style.setProperty("--total-scale-factor", String(width / natural.width));
  host.replaceChildren(canvas, container);
  const textContentSource = page.streamTextContent();
  await new TextLayer({ container, textContentSource, viewport: natural }).render();
  page.cleanup();
}
