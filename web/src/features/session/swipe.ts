/** A swipe to the side, over content that the browser scrolls and selects by itself. */

import type { JSX } from "preact";
import { Gestures } from "../../ui/terminal/gestures";

const ignore = (): void => {};

/** The props of an element in which a swipe calls `swipe`. */
export function swipeHandlers(
  swipe: (direction: "left" | "right") => void,
): JSX.HTMLAttributes<HTMLDivElement> {
  const gestures = new Gestures({
    swipe,
    tap: ignore,
    drag: ignore,
    hold: ignore,
    holdMove: ignore,
    pinch: ignore,
    pinchEnd: ignore,
  });
  return {
    onPointerDown: ({ pointerType, pointerId, x, y, timeStamp, target }) => {
      // In a field or a table, a drag to the side moves the caret or scrolls.
      if (pointerType !== "touch" || (target as Element).closest("input, table")) return;
      gestures.down(pointerId, { x, y }, timeStamp);
    },
    onPointerMove: ({ pointerId, x, y, timeStamp }) =>
      gestures.move(pointerId, { x, y }, timeStamp),
    onPointerUp: ({ pointerId, timeStamp }) => gestures.up(pointerId, timeStamp),
    onPointerCancel: ({ pointerId }) => gestures.cancel(pointerId),
  };
}
