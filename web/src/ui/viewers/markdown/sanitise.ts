/** Turns HTML into elements that can run nothing and fetch nothing. */

import DOMPurify from "dompurify";
import { ALLOWED_TAGS } from "./html";

const ALLOWED_ATTR =
  "align alt checked class colspan href id name open rowspan src start title type width".split(" ");
/** The classes that markdown.css styles. Any other could be one of the app's. */
const OWN_CLASS = /^(?:comment|front-matter|footnotes?|alert-[a-z]+)$/;
/** DOMPurify puts this before each `id` and `name`. */
const NAME_PREFIX = /^user-content-/;

/**
 * Local links come out with `data-path`, and local images with `data-path` in place of `src`. The
 * fragment belongs to a document that loads nothing until it is put on the page. What a link can
 * lead to has a `data-anchor`: an `id` could clash with the app's own.
 */
export function sanitise(html: string): DocumentFragment {
  const fragment = DOMPurify.sanitize(html, {
    ALLOWED_TAGS,
    ALLOWED_ATTR,
    ALLOW_DATA_ATTR: false,
    ALLOW_ARIA_ATTR: false,
    // `notes.md:12` is a place in a file, though it has the form of a scheme.
    ALLOWED_URI_REGEXP: /^(?:https?:|mailto:|file:|[^:]*$|[^:]*[/.#?][^:]*:)/i,
    SANITIZE_NAMED_PROPS: true,
    RETURN_DOM_FRAGMENT: true,
  });
  if (!fragment) throw new Error("The document could not be parsed.");
  for (const element of fragment.querySelectorAll<HTMLElement>("[class]")) {
    const language = /^language-(\S+)/.exec(element.className)?.[1];
    if (language) element.dataset.language = language;
    if (!OWN_CLASS.test(element.className)) element.removeAttribute("class");
  }
  for (const element of fragment.querySelectorAll<HTMLElement>("[id], [name]")) {
    const name = element.id || (element.getAttribute("name") ?? "");
    element.dataset.anchor = name.replace(NAME_PREFIX, "").toLowerCase();
    element.removeAttribute("id");
    element.removeAttribute("name");
  }
  // A picture's `img` is always there to fall back on.
  for (const source of fragment.querySelectorAll("source")) source.remove();
  fragment.querySelectorAll("img").forEach(sanitiseImage);
  fragment.querySelectorAll("a").forEach(sanitiseLink);
  fragment.querySelectorAll("input").forEach(sanitiseCheckbox);
  for (const wide of fragment.querySelectorAll<HTMLElement>("pre, table")) wide.tabIndex = 0;
  for (const cell of fragment.querySelectorAll("td")) {
    if (cell.textContent.length > 30) cell.className = "wordy";
  }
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
