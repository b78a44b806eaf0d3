/** A box that says so when it holds more than it shows. A phone hides its scroll bars. */

import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../../ui/Icon";

/** Rounding leaves a box that is scrolled to its end a pixel or so short of it. */
const SLACK_PIXELS = 2;
/** The part of the box's height that one tap scrolls, so that no line is skipped. */
const PAGE = 0.8;

interface Props {
  class: string;
  label: string;
  /** What the bar says while the end is out of view. */
  more: string;
  /** Shows the children in a larger place. The bar offers that too. */
  onEnlarge?: () => void;
  children: ComponentChildren;
}

/** Scrolls its children. While they overflow, a bar under them says whether their end is in view. */
export function Scroller({
  class: className,
  label,
  more,
  onEnlarge,
  children,
}: Props): JSX.Element {
  const [outer, box] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  const [view, setView] = useState<"all" | "part" | "end">("all");
  const measure = (): void => {
    if (!outer.current || !box.current) return;
    const { scrollTop, scrollHeight, clientHeight } = box.current;
    // The bar takes room itself, so what counts is whether all would fit without it.
    if (scrollHeight <= outer.current.clientHeight + SLACK_PIXELS) setView("all");
    else setView(scrollTop + clientHeight + SLACK_PIXELS < scrollHeight ? "part" : "end");
  };
  useLayoutEffect(() => {
    measure();
    const observer = new ResizeObserver(measure);
    for (const element of [box.current, box.current?.firstElementChild]) {
      if (element) observer.observe(element);
    }
    return () => observer.disconnect();
  }, []);

  const scroll = (): void => {
    const element = box.current;
    if (view === "end") element?.scrollTo({ top: 0 });
    else element?.scrollBy({ top: PAGE * element.clientHeight });
  };
  return (
    <div ref={outer} class={`scroller ${className}`}>
      <div
        ref={box}
        role="group"
        aria-label={label}
        tabIndex={view === "all" ? undefined : 0}
        onScroll={measure}
      >
        <div>{children}</div>
      </div>
      {view !== "all" && (
        <div class={`scroller-bar ${view}`}>
          <button class="grow" onClick={scroll}>
            {view === "part" ? more : "Back to the start"}
            <Icon name={view === "part" ? "chevronDown" : "chevronUp"} size={16} />
          </button>
          {onEnlarge && <button onClick={onEnlarge}>Enlarge</button>}
        </div>
      )}
    </div>
  );
}
