/** Zooms by pinch, double tap, wheel or button. Panning is the browser's own scrolling. */

import { type Signal, useSignal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useRef } from "preact/hooks";
import { ToolButton, Toolbar } from "../controls";
import { useAbortableEffect } from "../hooks";
import "./image.css";

const MAX_ZOOM = 16;
const STEP = 1.5;
const DOUBLE_TAP = { zoom: 2.5, ms: 300, slop: 30 };

interface Props {
  label: string;
  /** Drawn at the start of the toolbar. */
  tools: ComponentChildren;
  /** One element, whose size follows the CSS variable `--zoom`. */
  children: ComponentChildren;
  /** Begins this many pixels wide, around a point given in fractions of the content's size. */
  start?: Point & { width: number };
}

interface Point {
  x: number;
  y: number;
}

/** A scrolling area whose content can be zoomed, and its toolbar. */
export function Zoom({ label, tools, children, start }: Props): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  const zoom = useSignal(1);
  useAbortableEffect((abort) => {
    if (!scroller.current) return;
    listen(scroller.current, zoom, abort);
    const box = scroller.current.firstElementChild?.getBoundingClientRect();
    if (!start || !box) return;
    const from = { x: box.x + start.x * box.width, y: box.y + start.y * box.height };
    zoomTo(scroller.current, zoom, start.width / box.width, from, middleOf(scroller.current));
  }, []);
  const by = (factor: number) => (): void => {
    if (!scroller.current) return;
    zoomTo(scroller.current, zoom, zoom.value * factor, middleOf(scroller.current));
  };
  return (
    <>
      <div ref={scroller} class="zoom-area" role="group" aria-label={label} tabIndex={0}>
        {children}
      </div>
      <Toolbar>
        {tools}
        <ToolButton
          icon="minus"
          label="Zoom out"
          disabled={zoom.value <= 1}
          onClick={by(1 / STEP)}
        />
        <ToolButton
          icon="plus"
          label="Zoom in"
          disabled={zoom.value >= MAX_ZOOM}
          onClick={by(STEP)}
        />
      </Toolbar>
    </>
  );
}

function middleOf(element: HTMLElement): Point {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}

/** What was under `from` ends up under `to`. */
function zoomTo(
  scroller: HTMLElement,
  zoom: Signal<number>,
  wanted: number,
  from: Point,
  to = from,
) {
  const content = scroller.firstElementChild;
  if (!content) return;
  const before = content.getBoundingClientRect();
  zoom.value = Math.min(MAX_ZOOM, Math.max(1, wanted));
  scroller.style.setProperty("--zoom", String(zoom.peek()));
  const after = content.getBoundingClientRect();
  scroller.scrollBy(
    after.x + ((from.x - before.x) * after.width) / before.width - to.x,
    after.y + ((from.y - before.y) * after.height) / before.height - to.y,
  );
}

function listen(scroller: HTMLElement, zoom: Signal<number>, signal: AbortSignal): void {
  const options = { signal, passive: false };
  let pinch: (Point & { spread: number }) | undefined;
  const onTouch = (event: TouchEvent): void => {
    const [a, b] = event.touches;
    const last = event.type === "touchmove" ? pinch : undefined;
    if (!a || !b) return void (pinch = undefined);
    if (event.cancelable) event.preventDefault();
    const spread = Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;
    pinch = { x: (a.clientX + b.clientX) / 2, y: (a.clientY + b.clientY) / 2, spread };
    if (last) zoomTo(scroller, zoom, (zoom.peek() * spread) / last.spread, last, pinch);
  };
  scroller.addEventListener("touchstart", onTouch, options);
  scroller.addEventListener("touchmove", onTouch, options);

  // Trackpads report a pinch as a wheel with Control held.
  const onWheel = (event: WheelEvent): void => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    const factor = Math.exp(Math.max(-50, Math.min(50, -event.deltaY)) / 100);
    zoomTo(scroller, zoom, zoom.peek() * factor, event);
  };
  scroller.addEventListener("wheel", onWheel, options);

  let tap: MouseEvent | undefined;
  const onClick = (event: MouseEvent): void => {
    const rerun =
      tap &&
      event.timeStamp - tap.timeStamp < DOUBLE_TAP.ms &&
      Math.hypot(event.x - tap.x, event.y - tap.y) < DOUBLE_TAP.slop;
    tap = rerun ? undefined : event;
    // A double click on text selects a word instead.
    if (rerun && !getSelection()?.toString()) {
      zoomTo(scroller, zoom, zoom.peek() > 1 ? 1 : DOUBLE_TAP.zoom, event);
    }
  };
  scroller.addEventListener("click", onClick, options);
}
