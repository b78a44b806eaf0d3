/** Makes a rendered document work: follows its links, loads its images and colours its code. */

import { decodePercents } from "../../../model/paths/variants";
import { toastError } from "../../toast";
import { svgUrl } from "../image/svg";
import type { LocalLinks } from "./local-links";
import { replaceImage } from "./render";

/** The gap above a heading that has been scrolled to, in pixels. */
const HEADING_MARGIN = 12;

/**
 * `article` holds what `renderMarkdown` gave. `scroller` is the viewer's own scrolling element, if
 * it has one. Everything ends with `abort`.
 */
export function activate(
  article: HTMLElement,
  scroller: HTMLElement | null,
  links: LocalLinks | undefined,
  abort: AbortSignal,
): void {
  // If the lookup fails, a file's name stays the text that the author wrote.
  if (links) linkFileNames(article, links, abort).catch(() => {});
  else removeLocalLinks(article);
  loadNearView(article, scroller, links, abort);

  const onClick = (event: MouseEvent): void => {
    const clicked = event.target as Element;
    const target = (clicked.closest("a") ?? clicked.closest("img"))?.dataset.path;
    if (target === undefined) return;
    event.preventDefault();
    if (target.startsWith("#")) scrollToHeading(article, scroller, target.slice(1));
    else links?.open(target, abort).catch((error: unknown) => abort.aborted || toastError(error));
  };
  article.addEventListener("click", onClick, { signal: abort });
}

/** Code reads well enough without colours, so it is no error if they can't be fetched. */
export async function colourCode(code: HTMLElement): Promise<void> {
  const module = await import("./highlight").catch(() => undefined);
  await module?.highlightBlock(code);
}

/** Plans and reports name files in backticks. Those that exist become links. */
async function linkFileNames(article: HTMLElement, links: LocalLinks, abort: AbortSignal) {
  const spans = [...article.querySelectorAll<HTMLElement>(":not(pre, a) > code")];
  const files = new Set(
    await links.findFiles(
      spans.map((code) => code.textContent),
      abort,
    ),
  );
  for (const code of spans) if (files.has(code.textContent)) wrapInLink(code, code.textContent);
}

function removeLocalLinks(article: HTMLElement): void {
  for (const link of article.querySelectorAll('a[data-path]:not([data-path^="#"])')) {
    link.replaceWith(...link.childNodes);
  }
  for (const image of article.querySelectorAll<HTMLImageElement>("img[data-path]")) {
    replaceImage(image, "not loaded");
  }
}

/** Images and grammars are fetched only as their place in the document nears the view. */
function loadNearView(
  article: HTMLElement,
  scroller: HTMLElement | null,
  links: LocalLinks | undefined,
  abort: AbortSignal,
): void {
  // One at a time, so that they don't hold up a file that the user opens.
  let images = Promise.resolve();
  const observer = new IntersectionObserver(
    (changes) => {
      for (const { target } of changes.filter(({ isIntersecting }) => isIntersecting)) {
        observer.unobserve(target);
        if (!(target instanceof HTMLImageElement)) void colourCode(target as HTMLElement);
        else if (links) images = images.then(() => loadImage(target, links, abort));
      }
    },
    { root: scroller, rootMargin: "150%" },
  );
  for (const element of article.querySelectorAll("img[data-path], code[data-language]")) {
    observer.observe(element);
  }
  abort.addEventListener("abort", () => observer.disconnect());
}

async function loadImage(image: HTMLImageElement, links: LocalLinks, abort: AbortSignal) {
  const target = image.dataset.path ?? "";
  const linkInstead = (why: string): void => {
    wrapInLink(image, target);
    replaceImage(image, why);
  };
  try {
    const loaded = await links.loadImage(target, abort);
    abort.throwIfAborted();
    if (loaded === "too large") return linkInstead("large, tap to open");
    const url = "svg" in loaded ? svgUrl(loaded.svg) : URL.createObjectURL(loaded.blob);
    abort.addEventListener("abort", () => URL.revokeObjectURL(url));
    image.src = url;
    await image.decode();
  } catch {
    linkInstead("could not be loaded");
  }
}

function wrapInLink(element: HTMLElement, target: string): void {
  const link = Object.assign(document.createElement("a"), { href: "#" });
  link.dataset.path = target;
  element.replaceWith(link);
  link.append(element);
}

function scrollToHeading(article: HTMLElement, scroller: HTMLElement | null, fragment: string) {
  const anchor = CSS.escape(decodePercents(fragment).toLowerCase());
  const heading = article.querySelector(`[data-anchor="${anchor}"]`);
  if (!heading) return;
  if (!scroller) return heading.scrollIntoView({ block: "nearest" });
  const distance = heading.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
  scroller.scrollBy(0, distance - HEADING_MARGIN);
}
