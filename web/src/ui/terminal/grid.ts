/** How many cells of the terminal's font fit a space. */

import { signal } from "@preact/signals";
import * as limits from "../../protocol/generated/limits";
import type { Size } from "../../protocol/messages";

const FONT_FAMILY = '"Transom Mono", "Transom Symbols", ui-monospace, Menlo, Consolas, monospace';

/**
 * The terminal's font. xterm.js caches the widths that it measured in a fallback font while bold or
 * the symbols were loading, until the family changes. So each font that arrives changes the family,
 * by adding a name that matches nothing.
 */
export const fontFamily = signal(FONT_FAMILY);
let loads = 0;
for (const face of document.fonts) {
  face.loaded.then(() => (fontFamily.value = `${FONT_FAMILY}, "load ${++loads}"`)).catch(() => {});
}

/** Await this before measuring: cells in a fallback font have the wrong size. */
export async function loadFont(): Promise<void> {
  await document.fonts.load(`13px ${FONT_FAMILY}`).catch(() => {});
}

/** The columns and rows that fit `sizer`. It measures as xterm.js does, but needs no terminal. */
export function gridOf(sizer: Element, fontSize: number): Size {
  const context = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.font = `${fontSize}px ${FONT_FAMILY}`;
  const { width, fontBoundingBoxAscent, fontBoundingBoxDescent } = context.measureText("W");
  const deviceHeight = (fontBoundingBoxAscent + fontBoundingBoxDescent) * devicePixelRatio;
  const height = Math.ceil(deviceHeight) / devicePixelRatio;
  const fit = (cells: number, least: number): number =>
    Math.min(limits.TERMINAL_SIDE, Math.max(least, Math.floor(cells)));
  return {
    cols: fit(sizer.clientWidth / width, limits.MIN_COLUMNS),
    rows: fit(sizer.clientHeight / height, 1),
  };
}
