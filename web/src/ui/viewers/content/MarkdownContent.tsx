/** Markdown that a model wrote, rendered. */

import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { copyText } from "../../toast";
import { colourCode } from "../markdown/colour-code";
import { sanitise } from "../markdown/sanitise";
import { reveal } from "./invisible";
import { modelMarkdownToHtml, revealIn } from "./model-markdown";
import "../markdown/markdown.css";

/** Drawn before the browser paints, so that what is below it never jumps. */
export function MarkdownContent(props: { text: string; opensPaths: boolean }): JSX.Element {
  const { text, opensPaths } = props;
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = root.current;
    if (!element) return;
    element.replaceChildren(render(text, opensPaths));
    const blocks = element.querySelectorAll("code[data-language]");
    if (blocks.length === 0) return;
    const observer = new IntersectionObserver((changes) => {
      for (const { target } of changes.filter(({ isIntersecting }) => isIntersecting)) {
        observer.unobserve(target);
        void colourCode(target as HTMLElement);
      }
    });
    for (const block of blocks) observer.observe(block);
    return () => observer.disconnect();
  }, [text, opensPaths]);
  return <div ref={root} class="markdown" />;
}

function render(text: string, opensPaths: boolean): Node {
  let fragment: DocumentFragment;
  try {
    fragment = sanitise(modelMarkdownToHtml(text));
  } catch {
    // It is over one of the parser's limits.
    return Object.assign(document.createElement("pre"), { textContent: reveal(text) });
  }
  for (const link of fragment.querySelectorAll<HTMLElement>("a:not([target])")) {
    const path = link.dataset.path;
    if (!opensPaths || !path || path.startsWith("#")) link.replaceWith(...link.childNodes);
  }
  fragment.querySelectorAll("pre").forEach(addCopyButton);
  revealIn(fragment);
  return fragment;
}

function addCopyButton(code: HTMLPreElement): void {
  // Read now, before invisible characters are spelled out.
  const written = code.textContent.replace(/\n$/, "");
  const block = Object.assign(document.createElement("div"), { className: "code-block" });
  const button = Object.assign(document.createElement("button"), {
    type: "button",
    ariaLabel: "Copy code",
    onclick: () => copyText(written),
  });
  code.replaceWith(block);
  block.append(code, button);
}
