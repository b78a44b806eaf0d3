/** How this browser shows files. */

import { signal } from "@preact/signals";

export const touchFirst = matchMedia("(pointer: coarse)").matches;
export const TEXT_SIZES = { least: 9, most: 24 };

export const textSize = signal(13);
export const wrap = signal(touchFirst);
