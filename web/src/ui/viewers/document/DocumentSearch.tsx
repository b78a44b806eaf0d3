/** The search of a rendered document. */

import type { JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { RenderedSearchBar } from "../RenderedSearchBar";
import type { KeepInView } from "./keep-in-view";
import { markMatches } from "./marks";

interface Props {
  article: HTMLElement;
  view: KeepInView;
  isPartial: boolean;
  onClose: () => void;
}

/** Marks the matches as the user types, and starts at the first that isn't above the view. */
export function DocumentSearch({ article, view, isPartial, onClose }: Props): JSX.Element {
  const [query, setQuery] = useState("");
  const [found, setFound] = useState({ marks: [] as HTMLElement[][], current: 0 });
  const scrolls = useRef(false);

  useLayoutEffect(() => {
    const mark = (): HTMLElement[][] => {
      const marks = markMatches(article, query);
      changes.takeRecords();
      return marks;
    };
    // Colouring a block of code replaces its text, and the marks in it.
    const changes = new MutationObserver(() => {
      const marks = mark();
      scrolls.current = view.isHolding;
      setFound(({ current }) => ({ marks, current: Math.min(current, marks.length - 1) }));
    });
    changes.observe(article, { childList: true, subtree: true });
    const marks = mark();
    const top = article.parentElement?.getBoundingClientRect().top ?? 0;
    const first = marks.findIndex(([it]) => it && it.getBoundingClientRect().top >= top);
    scrolls.current = true;
    setFound({ marks, current: Math.max(0, first) });
    return () => changes.disconnect();
  }, [article, query]);
  useLayoutEffect(() => () => void markMatches(article, ""), [article]);

  useLayoutEffect(() => {
    const marks = found.marks[found.current] ?? [];
    for (const mark of marks) mark.classList.add("current");
    if (marks[0] && scrolls.current) view.show(marks[0], "middle");
    return () => marks.forEach((mark) => mark.classList.remove("current"));
  }, [found]);

  return (
    <RenderedSearchBar
      query={query}
      count={found.marks.length}
      current={found.current}
      isPartial={isPartial}
      onQuery={setQuery}
      onCurrent={(current) => {
        scrolls.current = true;
        setFound({ ...found, current });
      }}
      onClose={onClose}
    />
  );
}
