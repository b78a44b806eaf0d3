/** Renders Markdown into elements that can run nothing and fetch nothing. */

import DOMPurify from "dompurify";
import { marked } from "marked";

const ALLOWED_TAGS =
  `a abbr b blockquote br caption code dd del details div dl dt em h1 h2 h3 h4 h5 h6
  hr i img input ins kbd li mark ol p pre s samp small span strong sub summary sup table tbody td
  tfoot th thead tr u ul`.split(/\s+/);
const ALLOWED_ATTR =
  "align alt checked class colspan href open rowspan src start title type width".split(" ");
const FRONT_MATTER = /^--- *\n(\w[^\n:]*:[^]{0,8000}?)\n--- *\n/;

/** Renders a document, with the harmless part of its HTML. See `sanitise`. */
export function renderMarkdown(source: string): DocumentFragment {
  const text = source.replace(FRONT_MATTER, "````yaml\n$1\n````\n");
  return sanitise(marked.parse(text, { async: false }));
}

/**
 * Local links come out with `data-path`, and local images with `data-path` in place of `src`. The
 * fragment belongs to a document that loads nothing until it is put on the page.
 */
export function sanitise(html: string): DocumentFragment {
  const fragment = DOMPurify.sanitize(html, {
    ALLOWED_TAGS,
    ALLOWED_ATTR,
    ALLOW_DATA_ATTR: false,
    ALLOW_ARIA_ATTR: false,
    // `notes.md:12` is a place in a file, though it has the form of a scheme.
    ALLOWED_URI_REGEXP: /^(?:https?:|mailto:|file:|[^:]*$|[^:]*[/.#?][^:]*:)/i,
    RETURN_DOM_FRAGMENT: true,
  });
  if (!fragment) throw new Error("The document could not be parsed.");
  for (const element of fragment.querySelectorAll<HTMLElement>("[class]")) {
    const language = /^language-(\S+)/.exec(element.className)?.[1];
    if (language) element.dataset.language = language;
    element.removeAttribute("class");
  }
  fragment.querySelectorAll("img").forEach(sanitiseImage);
  fragment.querySelectorAll("a").forEach(sanitiseLink);
  fragment.querySelectorAll("input").forEach(sanitiseCheckbox);
  for (const wide of fragment.querySelectorAll<HTMLElement>("pre, table")) wide.tabIndex = 0;
  for (const cell of fragment.querySelectorAll("td")) {
    if (cell.textContent.length > 30) cell.className = "wordy";
  }
  nameHeadings(fragment);
  return fragment;
}

/** Puts words in the place of an image that isn't shown. */
export function replaceImage(image: HTMLImageElement, why: string): void {
  const note = image.ownerDocument.createElement("span");
  note.className = "absent-image";
  note.textContent = `${image.alt || "Image"} (${why})`;
  image.replaceWith(note);
}

const isRemote = (url: string): boolean => /^(?:https?:|mailto:|\/\/)/i.test(url);

function sanitiseImage(image: HTMLImageElement): void {
  const source = image.getAttribute("src") ?? "";
  if (!image.hasAttribute("alt")) image.alt = "";
  if (/^data:image\//i.test(source)) return;
  image.removeAttribute("src");
  if (source && !isRemote(source)) image.dataset.path = source;
  else replaceImage(image, "remote, not loaded");
}

function sanitiseLink(link: HTMLAnchorElement): void {
  const target = link.getAttribute("href");
  if (target && isRemote(target)) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer", title: target });
  } else if (target) {
    link.dataset.path = target;
    link.href = "#";
  } else {
    link.removeAttribute("href");
  }
}

function sanitiseCheckbox(input: HTMLInputElement): void {
  if (input.type !== "checkbox") return input.remove();
  input.disabled = true;
  input.setAttribute("aria-label", input.checked ? "Done" : "Not done");
  input.closest("li")?.classList.add("task");
}

/** Gives each heading an anchor. It is no `id`, which could clash with the app's own. */
function nameHeadings(fragment: DocumentFragment): void {
  const uses = new Map<string, number>();
  for (const heading of fragment.querySelectorAll<HTMLElement>("h1, h2, h3, h4, h5, h6")) {
    const words = heading.textContent.trim().toLowerCase();
    const slug = words.replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-");
    const earlier = uses.get(slug) ?? 0;
    uses.set(slug, earlier + 1);
    heading.dataset.anchor = earlier ? `${slug}-${earlier}` : slug;
  }
}
