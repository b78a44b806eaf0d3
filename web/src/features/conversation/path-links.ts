/** Turns the paths in a conversation's text into links, as that text comes near the view. */

import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";
import { PageText } from "./page-text";

/** What the conversation needs from whoever knows the session's files. */
export interface Paths {
  /** Yields the paths that exist in `text`, some at a time, from its start to its end. */
  find(text: string): AsyncIterable<PathLink[]>;
  /** Opens the target of a Markdown link. */
  open(target: string): void;
}

interface PathLink {
  from: number;
  to: number;
  open(): void;
}

/** Colouring replaces a code block's nodes, and a diff links its own files. */
const NOT_LINKED = "a, code[data-language], .content-diff, .content-cut";

/**
 * Links the paths in an element whose children are never drawn again. It looks once more when
 * `revision` changes, since a call can name a file before it has written it.
 */
export function usePathLinks(root: RefObject<HTMLElement>, paths: Paths, revision?: unknown): void {
  useEffect(() => {
    const element = root.current;
    if (!element) return;
    const run = new AbortController();
    const observer = new IntersectionObserver(
      (changes) => {
        if (!changes.some(({ isIntersecting }) => isIntersecting)) return;
        observer.disconnect();
        // If the lookup fails, a path stays the text that the agent wrote.
        linkPaths(element, paths, run.signal).catch(() => {});
      },
      { root: element.closest(".conversation-scroller"), rootMargin: "50%" },
    );
    observer.observe(element);
    return () => {
      observer.disconnect();
      run.abort();
    };
  }, [revision]);
}

async function linkPaths(element: HTMLElement, paths: Paths, abort: AbortSignal): Promise<void> {
  const page = new PageText([element], { skip: NOT_LINKED, backticks: true });
  /** Wrapping splits a node. This has what is left of each, and how much was cut off before it. */
  const rests = new Map<Text, { rest: Text; cut: number }>();
  for await (const links of paths.find(page.text)) {
    if (abort.aborted) return;
    for (const link of links.toSorted((a, b) => a.from - b.from)) {
      for (const { node, from, to } of page.pieces(link.from, link.to)) {
        const { rest, cut } = rests.get(node) ?? { rest: node, cut: 0 };
        const name = rest.splitText(from - cut);
        rests.set(node, { rest: name.splitText(to - from), cut: to });
        wrap(name, link);
      }
    }
  }
}

function wrap(name: Text, link: PathLink): void {
  const anchor = Object.assign(document.createElement("a"), { href: "#" });
  anchor.addEventListener("click", (event) => {
    event.preventDefault();
    link.open();
  });
  name.replaceWith(anchor);
  anchor.append(name);
}
