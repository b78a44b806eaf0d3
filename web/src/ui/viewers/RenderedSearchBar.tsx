/** The bar in which a rendered file is searched. It takes the toolbar's place. */

import type { JSX, RefObject } from "preact";
import { Bar } from "./code/input-bars";
import { ToolButton } from "./controls";
import { MAX_MATCHES } from "./find";
import { useAbortableEffect } from "./hooks";
import "./find.css";

interface Props {
  query: string;
  count: number;
  /** The index of the match that is shown. */
  current: number;
  /** Some of the file isn't rendered, and so isn't searched. */
  isPartial: boolean;
  onQuery: (query: string) => void;
  onCurrent: (index: number) => void;
  onClose: () => void;
}

/** A field, the count of its matches, and buttons that step through them. */
export function RenderedSearchBar(props: Props): JSX.Element {
  const { query, count, current, isPartial, ...on } = props;
  const step = (by: number): void => void (count && on.onCurrent((current + by + count) % count));
  const total = `${count.toLocaleString("en")}${count === MAX_MATCHES || isPartial ? "+" : ""}`;
  const none = isPartial ? "None here" : "None";
  return (
    <Bar
      label={isPartial ? "Search this part" : "Search"}
      value={query}
      onInput={on.onQuery}
      onEnter={(shift) => step(shift ? -1 : 1)}
      onClose={on.onClose}
    >
      <output class="small muted">
        {query.trim() && (count ? `${(current + 1).toLocaleString("en")} of ${total}` : none)}
      </output>
      <ToolButton
        icon="chevronUp"
        label="Previous match"
        disabled={!count}
        onClick={() => step(-1)}
      />
      <ToolButton icon="chevronDown" label="Next match" disabled={!count} onClick={() => step(1)} />
    </Bar>
  );
}

/** Calls `open` on Ctrl+F or ⌘F, while the viewer around `content` is the one that is shown. */
export function useFindKey(content: RefObject<HTMLElement>, open: () => void): void {
  useAbortableEffect((signal) => {
    const onKey = (event: KeyboardEvent): void => {
      const element = content.current;
      if (event.key !== "f" || !(event.ctrlKey || event.metaKey)) return;
      // Until the content is clicked, the focus is on a container around it.
      const focused = event.target as Element;
      const near = focused.contains(element) || element?.parentElement?.contains(focused);
      if (!near || element?.closest("[inert]")) return;
      event.preventDefault();
      open();
    };
    addEventListener("keydown", onKey, { signal });
  }, []);
}
