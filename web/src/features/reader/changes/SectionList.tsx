/** A scrolling page that draws only what is near the view, and keeps its place as that changes. */

import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { readerTextSize, readerWrap } from "../../../platform/storage/preferences";
import { textSizeStyle } from "../../../ui/viewers/controls";
import { type Anchor, type Drawn, Layout, type Section } from "./layout";

/** How far beyond each edge of the view parts are drawn. */
const MARGIN = 400;
/** Of the monospace font, in em. changes.css has the same line height. */
const CHARACTER = { width: 0.6, height: 1.5 };
/** About what a row's number, sign and padding take. */
const GUTTER_COLUMNS = 8;

interface Props {
  sections: Section[];
  /** The place at the top of the view. Give a new object to jump there. */
  jump: Anchor;
  /** A selector. Its last match is scrolled up if a bar or the keyboard would cover it. */
  keepInView: string;
  onScroll: (anchor: Anchor) => void;
  /** Called after each drawing, with the indexes of the first and the last section in it. */
  onDrawn: (first: number, last: number) => void;
}

/** Browsers can anchor scrolling themselves, but Safari doesn't, and none follows a replaced part. */
export function SectionList(props: Props): JSX.Element {
  const { sections, jump, keepInView, onScroll, onDrawn } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState({ width: innerWidth, height: innerHeight });
  const [, redraw] = useState({});
  const layout = useMemo(() => new Layout(), []);
  /** `scrollTop` is as this component left it, so any other value is the user's doing. */
  const place = useMemo(
    () => ({ anchor: jump, scrollTop: scroller.current?.scrollTop ?? 0 }),
    [jump],
  );

  const textSize = readerTextSize.value;
  const fitting = Math.floor(size.width / (textSize * CHARACTER.width)) - GUTTER_COLUMNS;
  const columns = readerWrap.value ? Math.max(1, fitting) : Infinity;
  layout.update(sections, { lineHeight: textSize * CHARACTER.height, columns });
  const nearView = (margin: number): ReturnType<Layout["between"]> => {
    const top = Math.max(0, Math.min(layout.positionOf(place.anchor), layout.height - size.height));
    return layout.between(top - margin, top + size.height + margin);
  };
  // After a jump all is new, which with the margins is too much for one frame. They follow later.
  const lastDrawn = useRef(new Set<string>());
  const isAllNew = !partsOf(nearView(0).drawn).some((name) => lastDrawn.current.has(name));
  const margin = isAllNew ? 0 : MARGIN;
  const { drawn, above, below } = nearView(margin);
  lastDrawn.current = new Set(partsOf(drawn));

  const redrawIfNeeded = (): void => {
    if (namesOf(nearView(MARGIN).drawn) !== namesOf(drawn)) redraw({});
  };
  const takeAnchor = (): void => {
    place.scrollTop = scroller.current?.scrollTop ?? 0;
    place.anchor = layout.anchorAt(place.scrollTop);
    onScroll(place.anchor);
  };
  const settle = (): void => {
    const element = scroller.current;
    if (!element) return;
    drawn.forEach(({ section }, at) => {
      const parts = content.current?.children[at]?.querySelectorAll<HTMLElement>("[data-part]");
      for (const part of parts ?? []) {
        layout.measure(section, part.dataset.part ?? "", part.getBoundingClientRect().height);
      }
    });
    const position = layout.positionOf(place.anchor);
    // Setting it ends a fling on iOS, so it is set only when something above has changed.
    if (Math.abs(position - element.scrollTop) >= 1) element.scrollTop = position;
    place.scrollTop = element.scrollTop;
  };
  const uncover = (element: HTMLElement, lostHeight: number): void => {
    const kept = [...element.querySelectorAll(keepInView)].at(-1)?.getBoundingClientRect();
    const { bottom } = element.getBoundingClientRect();
    if (!kept || kept.bottom <= bottom || kept.top >= bottom + lostHeight) return;
    element.scrollTop += kept.bottom - bottom;
    takeAnchor();
  };
  const latest = useRef({ settle, uncover, redrawIfNeeded });
  latest.current = { settle, uncover, redrawIfNeeded };

  useLayoutEffect(() => {
    onDrawn(drawn[0]?.index ?? 0, drawn.at(-1)?.index ?? 0);
    settle();
    if (!isAllNew) return redrawIfNeeded();
    requestAnimationFrame(() => setTimeout(() => latest.current.redrawIfNeeded()));
  });
  useLayoutEffect(() => {
    let lastHeight = 0;
    const observer = new ResizeObserver(() => {
      const element = scroller.current;
      if (!element) return;
      latest.current.settle();
      const { clientWidth: width, clientHeight: height } = element;
      if (height < lastHeight) latest.current.uncover(element, lastHeight - height);
      lastHeight = height;
      // Drawing here could resize what is observed, which the browser reports as an error.
      requestAnimationFrame(() => {
        if (!scroller.current) return;
        setSize((old) => (old.width === width && old.height === height ? old : { width, height }));
        latest.current.redrawIfNeeded();
      });
    });
    for (const { current } of [scroller, content]) if (current) observer.observe(current);
    return () => observer.disconnect();
  }, []);

  return (
    <div
      ref={scroller}
      class={`changes diff-viewer ${readerWrap.value ? "wrapped" : ""}`}
      style={textSizeStyle()}
      role="region"
      aria-label="Changed files"
      tabIndex={0}
      onScroll={({ currentTarget }) => {
        if (currentTarget.scrollTop === place.scrollTop) return;
        takeAnchor();
        redrawIfNeeded();
      }}
      // A jump near the end leaves an anchor below the top, which must not pull on what a tap opens.
      onClickCapture={takeAnchor}
    >
      <div ref={content} style={{ paddingTop: above, paddingBottom: below }}>
        {drawn.map(({ section: { key, head, style }, parts, above, below }) => (
          <div key={key} class={head && "change"} style={style}>
            {head && (
              <div class="change-head" data-part={head.key}>
                {head.draw()}
              </div>
            )}
            <div class="change-body" style={{ paddingTop: above, paddingBottom: below }}>
              {parts.map((part) => (
                <div key={part.key} data-part={part.key}>
                  {part.draw()}
                </div>
              ))}
            </div>
          </div>
        ))}
      </div>
    </div>
  );
}

/** A name for each part, or for the head of a section that has nothing else. */
const partsOf = (drawn: Drawn[]): string[] =>
  drawn.flatMap(({ section, parts }) =>
    parts.length > 0 ? parts.map(({ key }) => `${section.key} ${key}`) : [section.key],
  );

const namesOf = (drawn: Drawn[]): string =>
  drawn.map(({ index, parts }) => [index, ...parts.map(({ key }) => key)]).join();
