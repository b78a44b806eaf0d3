/** What fingers and the mouse do on a terminal. */

import { setTextSize, textSize } from "../../platform/storage/preferences";
import { type Cell, cellAt, cellSize } from "./cells";
import { Gestures, type Point } from "./gestures";
import { isAtPagerPrompt } from "./pager";
import { type CellSpan, selectTo, wordAt } from "./selection";
import type { TerminalView } from "./view";

/** What the page does about taps and swipes. */
export interface PointerActions {
  /** Sees each tap or click first, and returns true to keep it from the program. */
  claim(cell: Cell): boolean;
  raiseKeyboard(): void;
  swipe(direction: "left" | "right"): void;
}

/** Handles touches and clicks within `container`. Returns what removes the listeners. */
export function bindPointer(
  container: HTMLElement,
  view: TerminalView,
  actions: PointerActions,
): () => void {
  const bound = new AbortController();
  const options = { signal: bound.signal, capture: true, passive: false };
  // Decided when the finger lands, since a pager erases its prompt for each line that it scrolls.
  let paging = false;
  const gestures = touchGestures(view, actions, () => paging);

  container.addEventListener(
    "pointerdown",
    (event) => {
      if (event.pointerType === "mouse") return;
      // The element under the finger may be redrawn or swapped away in mid-gesture.
      container.setPointerCapture(event.pointerId);
      paging = !view.scrolledBack.peek() && isAtPagerPrompt(view.terminal);
      gestures.down(event.pointerId, pointOf(event), event.timeStamp);
    },
    options,
  );
  container.addEventListener(
    "pointermove",
    (event) => gestures.move(event.pointerId, pointOf(event), event.timeStamp),
    options,
  );
  container.addEventListener("pointerup", (e) => gestures.up(e.pointerId, e.timeStamp), options);
  container.addEventListener("pointercancel", (event) => gestures.cancel(event.pointerId), options);
  // Keeps touches from xterm.js's own scrolling, and from turning into mouse events.
  container.addEventListener("touchstart", cancelEvent, options);

  let pressed: Point | undefined;
  container.addEventListener(
    "mousedown",
    (event) => {
      const { terminal } = view;
      const plain = event.isTrusted && event.button === 0 && event.detail < 2 && !event.shiftKey;
      pressed = undefined;
      if (!plain) return;
      // Without mouse tracking a press may begin a selection, so the release decides.
      if (terminal.modes.mouseTrackingMode === "none") pressed = pointOf(event);
      else if (actions.claim(cellAt(terminal, pointOf(event)))) cancelEvent(event);
    },
    options,
  );
  container.addEventListener(
    "click",
    ({ clientX, clientY }) => {
      const still = pressed && Math.hypot(clientX - pressed.x, clientY - pressed.y) < 4;
      if (pressed && still) actions.claim(cellAt(view.terminal, pressed));
      pressed = undefined;
    },
    options,
  );

  const stopOnInput = view.onInput(() => gestures.stop());
  return () => {
    bound.abort();
    gestures.stop();
    stopOnInput();
  };
}

function touchGestures(
  view: TerminalView,
  actions: PointerActions,
  isPaging: () => boolean,
): Gestures {
  const { style } = view.element;
  let anchor: CellSpan = { first: 0, last: 0 };
  let unscrolled = 0;

  return new Gestures({
    tap(at) {
      const { terminal } = view;
      if (view.selecting.peek()) return terminal.clearSelection();
      if (actions.claim(cellAt(terminal, at))) return;
      if (terminal.modes.mouseTrackingMode !== "none") forwardClick(view, at);
      actions.raiseKeyboard();
    },
    drag(by, at) {
      // History is scrolled back to its end before the grid pans up.
      const panning = by.y >= 0 || !view.scrolledBack.peek();
      unscrolled += panning ? view.pan.by(by) : by.y;
      const { height } = cellSize(view.terminal);
      const lines = Math.trunc(unscrolled / height);
      unscrolled -= lines * height;
      if (lines !== 0) scroll(view, -lines, at, isPaging());
    },
    swipe(direction) {
      if (!view.pan.overflowsSideways) actions.swipe(direction);
    },
    hold(at) {
      const cell = cellAt(view.terminal, at);
      anchor = wordAt(view.terminal, cell);
      selectTo(view.terminal, anchor, cell);
      view.selecting.value = true;
    },
    holdMove: (at) => selectTo(view.terminal, anchor, cellAt(view.terminal, at)),
    pinch(scale, centre) {
      style.transformOrigin = `0 ${centre.y}px`;
      style.scale = String(scale);
    },
    pinchEnd(scale) {
      style.scale = "";
      setTextSize(textSize.peek() * scale);
    },
  });
}

function scroll(view: TerminalView, lines: number, { x, y }: Point, paging: boolean): void {
  const { terminal } = view;
  const tracking = !["none", "x10"].includes(terminal.modes.mouseTrackingMode);
  if (!tracking && terminal.buffer.active.type === "normal") {
    // A pager that has ended meanwhile has reset the cursor mode.
    if (!paging || !terminal.modes.applicationCursorKeysMode) return view.scrollLines(lines);
    const arrow = lines < 0 ? "\x1bOA" : "\x1bOB";
    return view.asPointer(() => terminal.input(arrow.repeat(Math.abs(lines))));
  }
  // xterm.js turns each notch into the program's kind of wheel report, or else into an arrow.
  const notch = { deltaY: Math.sign(lines), deltaMode: WheelEvent.DOM_DELTA_LINE };
  view.asPointer(() => {
    for (let count = 0; count < Math.abs(lines); count++) {
      terminal.element?.dispatchEvent(
        new WheelEvent("wheel", { ...notch, clientX: x, clientY: y }),
      );
    }
  });
}

function forwardClick(view: TerminalView, { x, y }: Point): void {
  const { element, textarea } = view.terminal;
  if (!element || !textarea) return;
  // xterm.js focuses its own field on a press, which would close the keyboard.
  textarea.disabled = true;
  view.asPointer(() => {
    for (const type of ["mousedown", "mouseup"]) {
      element.dispatchEvent(new MouseEvent(type, { clientX: x, clientY: y, bubbles: true }));
    }
  });
  textarea.disabled = false;
}

const pointOf = (event: MouseEvent): Point => ({ x: event.clientX, y: event.clientY });

function cancelEvent(event: Event): void {
  if (event.cancelable) event.preventDefault();
  event.stopPropagation();
}
