/** A long list, of which a page at a time is put on the screen. */

import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Span } from "../find";

/** How many items a page has. */
export const PAGE_SIZE = 200;

interface Props<Item> {
  items: Item[];
  /** The page with the item at this match is shown. */
  match?: Span;
  draw: (item: Item, index: number) => JSX.Element;
}

/** Buttons above and below the page say how many items are left out there, and show them. */
export function Paged<Item extends Span>({ items, match, draw }: Props<Item>): JSX.Element {
  const page = useMemo(() => ({ from: 0, to: PAGE_SIZE }), [items]);
  const [, redraw] = useState({});
  useMemo(() => {
    const at = match ? items.findIndex(({ to }) => to > match.from) : -1;
    if (at < 0 || (at >= page.from && at < page.to)) return;
    page.from = at - (at % PAGE_SIZE);
    page.to = page.from + PAGE_SIZE;
  }, [match]);
  const button = (label: string, change: Partial<Span>): JSX.Element => (
    <button class="button quiet" onClick={() => redraw({ ...Object.assign(page, change) })}>
      {label}
    </button>
  );
  const { from, to } = page;
  const left = items.length - to;
  return (
    <>
      {from > 0 && (
        <div key="earlier" class="json-more">
          {from.toLocaleString("en")} earlier
          {button("Show earlier", { from: Math.max(0, from - PAGE_SIZE) })}
        </div>
      )}
      {items.slice(from, to).map((item, index) => draw(item, from + index))}
      {left > 0 && (
        <div key="later" class="json-more">
          {left.toLocaleString("en")} more
          {button("Show more", { to: to + PAGE_SIZE })}
          {left > PAGE_SIZE &&
            button("Skip to end", { from: items.length - PAGE_SIZE, to: items.length })}
        </div>
      )}
    </>
  );
}
