/** Measures the size for a session that is about to start, and so has no terminal yet. */

import { type JSX, createRef } from "preact";
import { textSize } from "../platform/storage/preferences";
import type { Size } from "../protocol/messages";
import { gridOf } from "./terminal/grid";

const sizer = createRef<HTMLDivElement>();

/** An invisible box that takes the space of a terminal. The app draws exactly one. */
export function NewSessionSizer(): JSX.Element {
  return <div ref={sizer} class="grid-sizer" />;
}

/** The columns and rows that a session would be shown in. */
export function newSessionSize(): Size | undefined {
  return sizer.current ? gridOf(sizer.current, textSize.peek()) : undefined;
}
