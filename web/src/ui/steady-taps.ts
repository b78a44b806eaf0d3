/** Drops the taps on controls that have just appeared, changed or moved. `steadiness.ts` says why. */

import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Placement, Steadiness } from "./steadiness";

/** No event tells an element that it has moved. Each tap measures too, so this can be coarse. */
const MEASURE_EVERY_MS = 100;
/** A click this long after a release has no press of its own, as with some screen readers. */
const CLICK_FOLLOWS_MS = 400;

/** The last press anywhere on the page, since it may have begun before the control was there. */
let press = { began: 0, ended: -Infinity };
for (const type of ["pointerdown", "keydown"]) {
  const begin = (event: Event): void => {
    if (!(event as KeyboardEvent).repeat) press = { began: event.timeStamp, ended: Infinity };
  };
  addEventListener(type, begin, { capture: true });
}
for (const type of ["pointerup", "pointercancel", "keyup"]) {
  addEventListener(type, (event) => (press.ended = event.timeStamp), { capture: true });
}

/**
 * Guards all that is inside the element which gets `ref`. That element must be drawn for as long
 * as the component is. Give another `meaning` whenever a tap would do something else. `steady` is
 * for the controls' `aria-disabled`.
 */
export function useSteadyTaps<Guarded extends HTMLElement>(
  meaning: string,
): { ref: RefObject<Guarded>; steady: boolean } {
  const ref = useRef<Guarded>(null);
  const [steadyAs, setSteadyAs] = useState<string>();

  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const steadiness = new Steadiness();
    const measure = (): void => {
      const now = performance.now();
      steadiness.observe(placementOf(element), now);
      setSteadyAs(steadiness.takesPressFrom(now) ? meaning : undefined);
    };
    const check = (click: MouseEvent): void => {
      measure();
      const hasPress = click.timeStamp - press.ended < CLICK_FOLLOWS_MS;
      if (steadiness.takesPressFrom(hasPress ? press.began : click.timeStamp)) return;
      click.preventDefault();
      click.stopPropagation();
    };
    measure();
    const timer = setInterval(measure, MEASURE_EVERY_MS);
    element.addEventListener("click", check, { capture: true });
    // A page in the background may run no timer, and so never see that it is hidden.
    document.addEventListener("visibilitychange", measure);
    return () => {
      clearInterval(timer);
      element.removeEventListener("click", check, { capture: true });
      document.removeEventListener("visibilitychange", measure);
    };
  }, [meaning]);

  return { ref, steady: steadyAs === meaning };
}

function placementOf(element: HTMLElement): Placement | undefined {
  if (document.hidden || getComputedStyle(element).visibility !== "visible") return undefined;
  const { x, y, width, height } = element.getBoundingClientRect();
  if (height === 0) return undefined;
  let [left, top, extent] = [x, y, 0];
  for (let outer = element.parentElement; outer; outer = outer.parentElement) {
    left += outer.scrollLeft;
    top += outer.scrollTop;
    // When content shrinks at the end of a list, the browser scrolls, and the user did not.
    extent += outer.scrollHeight - outer.clientHeight;
  }
  const rounded = (...pixels: number[]): string => pixels.map(Math.round).join();
  return {
    onDisplay: rounded(x, y, width, height),
    inContent: rounded(left, top, width, height, extent),
  };
}
