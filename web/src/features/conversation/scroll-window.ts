/**
 * Decides which of a conversation's items are on the page, and keeps the reader's place among them.
 *
 * Items differ in height, and there may be thousands. So only a run of them around the view is
 * drawn. It grows at the end that the view nears, and is cut far from it. Safari has no scroll
 * anchoring, so the first row in view is measured before each change and put back after it.
 */

import { signal } from "@preact/signals";
import type { Transcript } from "../../model/conversation/transcript";

/** How many items are added at once. */
const STEP = 20;
/** Up to this many rows, none is taken away. Moving the view to make up for that can end a fling. */
const AMPLE = 150;
/** In heights of the view: rows are added within `near` of it, and taken away beyond `far`. */
const REACH = { near: 1.5, far: 4 };
/** This few pixels from the end count as being there. */
const AT_END = 16;

/** The items with the numbers `from..to`. */
interface Run {
  from: number;
  to: number;
}

/** Serves one origin of a transcript. Its rows are the children of one element, in order. */
export class ScrollWindow {
  /** Whether the view stays at the end as the conversation grows. */
  readonly following = signal(true);
  readonly #wanted = signal<Run | undefined>(undefined);
  #drawn: Run = { from: 0, to: 0 };
  #known: Run = { from: 0, to: 0 };
  #page?: { scroller: HTMLElement; list: HTMLElement };
  #place?: { row: HTMLElement; top: number; scrollTop: number };
  #lastScrollTop = 0;
  /** Other rows are wanted, and have yet to be drawn. */
  #pending = false;

  /** `nearStart` is called whenever the view is near the first item that is known. */
  constructor(private readonly nearStart: () => void) {}

  /** Follows the elements. `scroller` must be the rows' offset parent. Returns what ends that. */
  mount(scroller: HTMLElement, list: HTMLElement): () => void {
    this.#page = { scroller, list };
    const onScroll = (): void => this.#scrolled(scroller);
    const observer = new ResizeObserver(() => this.settle());
    observer.observe(scroller);
    observer.observe(list);
    scroller.addEventListener("scroll", onScroll);
    return () => {
      observer.disconnect();
      scroller.removeEventListener("scroll", onScroll);
    };
  }

  /** The items to draw now. Call it before the rows change, and `settle` after. */
  plan({ first, next }: Transcript): Run {
    this.#holdPlace();
    this.#pending = false;
    const wanted = this.#wanted.value ?? { from: next - STEP, to: next };
    const following = this.following.value;
    const to = following ? next : Math.min(next, wanted.to);
    const from = Math.max(first, following ? Math.max(wanted.from, to - 2 * AMPLE) : wanted.from);
    this.#known = { from: first, to: next };
    return (this.#drawn = { from, to });
  }

  /** Puts the view back in its place, and asks for the rows that it now needs. */
  settle(): void {
    if (!this.#page) return;
    const { scroller } = this.#page;
    const place = this.#place;
    if (this.following.peek()) scroller.scrollTop = scroller.scrollHeight;
    else if (place?.row.isConnected && place.row.offsetTop !== place.top) {
      scroller.scrollTop = place.scrollTop + place.row.offsetTop - place.top;
    }
    this.#moved(scroller);
  }

  /** Shows the end, and follows it. */
  jumpToEnd(): void {
    if (this.#drawn.to < this.#known.to)
      this.#want({ from: this.#known.to - STEP, to: this.#known.to });
    this.following.value = true;
  }

  /** Stops following, as when the user unfolds something to read it. */
  stay(): void {
    this.#want(this.#drawn);
    this.following.value = false;
  }

  /** Shows as much of an item as fits under its heading, and follows again if that is the end. */
  showToggled(item: number): void {
    const [scroller, row] = [this.#page?.scroller, this.rowOf(item)?.getBoundingClientRect()];
    if (!scroller || !row) return;
    const view = scroller.getBoundingClientRect();
    scroller.scrollTop += Math.max(0, Math.min(row.bottom - view.bottom, row.top - view.top));
    if (this.#atEnd(scroller)) this.following.value = true;
    this.#moved(scroller);
  }

  /** Makes the next `plan` include this item. */
  include(item: number): void {
    this.stay();
    const { from, to } = this.#drawn;
    if (item < from || item >= to) this.#want({ from: item - STEP / 2, to: item + STEP / 2 });
  }

  /** The element of an item, if it is drawn. */
  rowOf(item: number): Element | undefined {
    return this.#page?.list.children[item - this.#drawn.from];
  }

  /** Scrolls `target` to the upper part of the view, where a keyboard doesn't hide it. */
  reveal(target: Range | Element): void {
    if (!this.#page) return;
    const { scroller } = this.#page;
    const top = target.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
    scroller.scrollTop += top - scroller.clientHeight / 3;
    this.#moved(scroller);
  }

  #scrolled(scroller: HTMLElement): void {
    if (scroller.scrollTop === this.#lastScrollTop) return;
    if (this.#atEnd(scroller)) this.following.value = true;
    else if (scroller.scrollTop < this.#lastScrollTop && this.following.peek()) this.stay();
    this.#moved(scroller);
  }

  #atEnd({ scrollHeight, scrollTop, clientHeight }: HTMLElement): boolean {
    return this.#drawn.to === this.#known.to && scrollHeight - scrollTop - clientHeight <= AT_END;
  }

  #moved({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void {
    this.#lastScrollTop = scrollTop;
    this.#holdPlace();
    if (clientHeight === 0 || this.#pending) return;
    const [near, far] = [REACH.near * clientHeight, REACH.far * clientHeight];
    const bottom = scrollTop + clientHeight;
    const { from, to } = this.#drawn;
    const run = { from, to };
    if (to - from > AMPLE) {
      run.from = from + this.#rowAt(scrollTop - far);
      run.to = from + this.#rowAt(bottom + far) + 1;
    }
    if (scrollTop < near) {
      run.from = Math.max(this.#known.from, from - STEP);
      if (from === this.#known.from) this.nearStart();
    }
    if (scrollHeight - bottom < near) run.to = Math.min(this.#known.to, to + STEP);
    this.#want(run);
  }

  #want(run: Run): void {
    const wanted = this.#wanted.peek();
    if (run.from === wanted?.from && run.to === wanted.to) return;
    this.#pending = true;
    this.#wanted.value = run;
  }

  #holdPlace(): void {
    if (!this.#page) return;
    const { scrollTop } = this.#page.scroller;
    const row = this.#page.list.children[this.#rowAt(scrollTop)] as HTMLElement | undefined;
    this.#place = row && { row, top: row.offsetTop, scrollTop };
  }

  /** The index of the first row that reaches below `y`, or else of the last. */
  #rowAt(y: number): number {
    const rows = [...(this.#page?.list.children ?? [])] as HTMLElement[];
    const index = rows.findIndex((row) => row.offsetTop + row.offsetHeight > y);
    return index < 0 ? rows.length - 1 : index;
  }
}
