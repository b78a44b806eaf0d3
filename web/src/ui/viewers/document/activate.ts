/** Makes a rendered document work: follows its links, and draws its images, code and formulas. */

import { toastError } from "../../toast";
import { showDiagram } from "../diagram/figure";
import { svgUrl } from "../image/svg";
import { colourCode } from "../markdown/colour-code";
import type { LocalLinks } from "../markdown/local-links";
import { replaceImage } from "../markdown/sanitise";

const FORMULAS = 'code[data-language="math"], code[data-language="displaymath"]';

/** What a document needs from its viewer. */
export interface DocumentHost {
  /** The viewer's own scrolling element, if it has one. */
  scroller: HTMLElement | null;
  links: LocalLinks | undefined;
  goToAnchor: (anchor: string) => void;
  /** `at` is the point that was tapped, as fractions of the picture's width and height. */
  enlarge: (picture: HTMLImageElement, at: { x: number; y: number }) => void;
}

/** `article` holds what `sanitise` gave. Everything ends with `abort`. */
export function activate(article: HTMLElement, host: DocumentHost, abort: AbortSignal): void {
  const { scroller, links } = host;
  // If the lookup fails, a file's name stays the text that the author wrote.
  if (links) linkFileNames(article, links, abort).catch(() => {});
  else removeLocalLinks(article);
  loadNearView(article, scroller, links, abort);

  const formulas = [...article.querySelectorAll<HTMLElement>(FORMULAS)];
  if (formulas.length > 0) {
    import("../maths/typeset").then(
      ({ typeset }) => typeset(formulas, abort),
      () => toastError(new Error("Formulas are shown as written: a part of the app didn't load.")),
    );
  }

  const onClick = (event: MouseEvent): void => {
    const clicked = event.target as Element;
    const link = clicked.closest("a");
    const picture = clicked.closest("img") ?? clicked.closest("button")?.querySelector("img");
    const target = (link ?? picture)?.dataset.path;
    if (target !== undefined) {
      event.preventDefault();
      if (target.startsWith("#")) return host.goToAnchor(target.slice(1));
      links?.open(target, abort).catch((error: unknown) => abort.aborted || toastError(error));
    } else if (picture && !link) {
      const { x, y, width, height } = picture.getBoundingClientRect();
      host.enlarge(picture, { x: (event.x - x) / width, y: (event.y - y) / height });
    }
  };
  article.addEventListener("click", onClick, { signal: abort });
}

/** Plans and reports name files in backticks. Those that exist become links. */
async function linkFileNames(article: HTMLElement, links: LocalLinks, abort: AbortSignal) {
  const spans = [
    ...article.querySelectorAll<HTMLElement>(":not(pre, a) > code:not([data-language])"),
  ];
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

/** Images, diagrams and grammars are fetched only as their place in the document nears the view. */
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
        if (target instanceof HTMLImageElement) {
          if (links) images = images.then(() => loadImage(target, links, abort));
        } else if (target.matches('pre > [data-language="mermaid" i]')) {
          showDiagram(target as HTMLElement, abort);
        } else if (!target.matches(FORMULAS)) {
          void colourCode(target as HTMLElement);
        }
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
