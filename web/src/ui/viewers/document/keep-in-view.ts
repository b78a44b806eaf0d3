/**
 * Scrolls to a place in a document and holds it there until the user moves. Pictures, diagrams and
 * formulas above it are drawn later, and Safari doesn't make up for the room that they take.
 */

/** The gap above a heading that has been scrolled to, in pixels. */
const MARGIN = 12;

/** Scrolls one document, until `abort`. */
export class KeepInView {
  #scroll?: () => void;

  constructor(
    article: HTMLElement,
    /** Null if the document is a part of other content, which scrolls. */
    private readonly scroller: HTMLElement | null,
    abort: AbortSignal,
  ) {
    const observer = new ResizeObserver(() => this.#scroll?.());
    for (const element of scroller ? [article, scroller] : []) observer.observe(element);
    abort.addEventListener("abort", () => observer.disconnect());
    const release = (): void => (this.#scroll = undefined);
    for (const type of ["wheel", "pointerdown", "keydown"]) {
      scroller?.addEventListener(type, release, { signal: abort, passive: true });
    }
  }

  /** Opens the `<details>` around `target`, and brings it to the top or the middle of the view. */
  show(target: Element, where: "top" | "middle"): void {
    for (let at: Element | null = target; at; at = at.parentElement) {
      if (at instanceof HTMLDetailsElement) at.open = true;
    }
    const { scroller } = this;
    if (!scroller) return target.scrollIntoView({ block: "nearest" });
    const wide = target.parentElement?.closest("pre, table");
    wide?.scrollBy(offsetIn(wide, target).x - wide.clientWidth / 3, 0);
    this.#scroll = () => {
      const gap = where === "top" ? MARGIN : scroller.clientHeight / 2;
      if (target.isConnected) scroller.scrollBy(0, offsetIn(scroller, target).y - gap);
    };
    this.#scroll();
  }

  /** Whether the user hasn't moved since the last `show`. */
  get isHolding(): boolean {
    return this.#scroll !== undefined;
  }
}

function offsetIn(outer: Element, inner: Element): { x: number; y: number } {
  const [from, to] = [outer.getBoundingClientRect(), inner.getBoundingClientRect()];
  return { x: to.x - from.x, y: to.y - from.y };
}
