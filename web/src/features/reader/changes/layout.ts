/**
 * Where the parts of a long page lie, of which only those near the view are drawn.
 *
 * A part has an estimated height until it has been drawn and measured, so positions keep shifting.
 * The place in the page is therefore kept as an anchor, from which a position is worked out again.
 */

import type { ComponentChildren } from "preact";

/** What the heights of rows of text depend on. */
export interface Metrics {
  lineHeight: number;
  /** The characters that fit a line. Infinite if lines don't wrap. */
  columns: number;
}

/** The unit that is drawn or left out. */
export interface Part {
  key: string;
  estimate(metrics: Metrics): number;
  draw(): ComponentChildren;
}

/** Parts under a head, which stays at the top while they scroll. Keys ascend down the page. */
export interface Section {
  key: string;
  head?: Part;
  parts: Part[];
  /** CSS variables for its parts. */
  style?: Record<string, number>;
}

/** A place in the page. If its part or section is gone, what is left of it still gives a place. */
export interface Anchor {
  section: string;
  inSection?: number;
  part?: string;
  inPart?: number;
}

/** The parts of one section that are to be drawn, and the room that its others take. */
export interface Drawn {
  index: number;
  section: Section;
  parts: Part[];
  above: number;
  below: number;
}

/** The heights and positions of a list of sections, in pixels. */
export class Layout {
  #sections: Section[] = [];
  #metrics: Metrics = { lineHeight: 0, columns: 0 };
  #measured = new Map<string, Map<string, number>>();
  #heights = new WeakMap<Section, number>();
  /** The top of each section, and then the end of the last. */
  #knownTops?: number[];

  /** The height of the whole page. */
  get height(): number {
    return this.#tops.at(-1) ?? 0;
  }

  /** Measurements are kept by key, for as long as the metrics stay the same. */
  update(sections: Section[], metrics: Metrics): void {
    if (sections !== this.#sections) [this.#sections, this.#knownTops] = [sections, undefined];
    const { lineHeight, columns } = this.#metrics;
    if (metrics.lineHeight === lineHeight && metrics.columns === columns) return;
    this.#metrics = metrics;
    this.#measured.clear();
    this.#heights = new WeakMap();
    this.#knownTops = undefined;
  }

  /** Notes the height that a part has when it is drawn. */
  measure(section: Section, partKey: string, height: number): void {
    const measured = this.#measured.get(section.key) ?? new Map<string, number>();
    if (measured.get(partKey) === height) return;
    this.#measured.set(section.key, measured.set(partKey, height));
    this.#heights.delete(section);
    this.#knownTops = undefined;
  }

  /** The anchor for a position. */
  anchorAt(position: number): Anchor {
    const index = this.#indexAt(position);
    const section = this.#sections[index];
    if (!section) return { section: "" };
    const inSection = position - (this.#tops[index] ?? 0);
    const found = this.#place(section).findLast(({ top }) => top <= inSection);
    const inPart = inSection - (found?.top ?? 0);
    return { section: section.key, inSection, part: found?.part.key, inPart };
  }

  /** The position of an anchor. If its section is gone, that is the top of the next one. */
  positionOf({ section: key, inSection = 0, part, inPart = 0 }: Anchor): number {
    const index = this.#sections.findIndex((section) => section.key === key);
    const section = this.#sections[index];
    if (!section) return this.#tops.at(this.#sections.findIndex((next) => next.key > key)) ?? 0;
    const found = this.#place(section).find((placed) => placed.part.key === part);
    const offset = found ? found.top + Math.min(inPart, found.height) : inSection;
    return (this.#tops[index] ?? 0) + (offset <= this.#heightOf(section) ? offset : 0);
  }

  /** What lies between two positions, and the room above and below those sections. */
  between(from: number, to: number): { drawn: Drawn[]; above: number; below: number } {
    const [first, last] = [this.#indexAt(from), this.#indexAt(to)];
    const drawn = this.#sections.slice(first, last + 1).map((section, at) => {
      const start = this.#tops[first + at] ?? 0;
      const result: Drawn = { index: first + at, section, parts: [], above: 0, below: 0 };
      for (const { part, top, height } of this.#place(section)) {
        if (start + top + height < from) result.above += height;
        else if (start + top > to) result.below += height;
        else result.parts.push(part);
      }
      return result;
    });
    return {
      drawn,
      above: this.#tops[first] ?? 0,
      below: this.height - (this.#tops[last + 1] ?? 0),
    };
  }

  get #tops(): number[] {
    let top = 0;
    return (this.#knownTops ??= [
      0,
      ...this.#sections.map((section) => (top += this.#heightOf(section))),
    ]);
  }

  #indexAt(position: number): number {
    const index = this.#tops.findLastIndex((top) => top <= position);
    return Math.max(0, Math.min(index, this.#sections.length - 1));
  }

  #heightOf(section: Section): number {
    const height =
      this.#heights.get(section) ??
      section.parts.reduce(
        (sum, part) => sum + this.#heightOfPart(section, part),
        this.#heightOfPart(section, section.head),
      );
    this.#heights.set(section, height);
    return height;
  }

  #heightOfPart({ key }: Section, part: Part | undefined): number {
    return part ? (this.#measured.get(key)?.get(part.key) ?? part.estimate(this.#metrics)) : 0;
  }

  /** A section's parts, with their tops counted from its own. */
  #place(section: Section): { part: Part; top: number; height: number }[] {
    let end = this.#heightOfPart(section, section.head);
    return section.parts.map((part) => {
      const [top, height] = [end, this.#heightOfPart(section, part)];
      end += height;
      return { part, top, height };
    });
  }
}
