/**
 * Makes the second tap of a double tap harmless.
 *
 * It can land on the same button again, which `useAction` covers. Or it lands on whatever the first
 * tap put under the finger, such as a confirmation or the page behind a sheet. `guardTaps` covers
 * that for the whole app.
 */

import { useSignal } from "@preact/signals";

/** Two taps closer together than this, in time and in place, are a double tap. */
export const DOUBLE_TAP = { ms: 450, pixels: 32 };

const CONTROLS = "button, a, dialog";
/** Going back harms nothing, and people tap it several times in a row. */
const BACK = "[data-back]";
const TAP_EVENTS = ["pointerdown", "pointerup", "mousedown", "mouseup", "click"] as const;

/** What `useAction` gives a button. */
export interface Action<Args extends unknown[]> {
  run: (...args: Args) => void;
  /** For the button's `aria-disabled`. Unlike `disabled`, that leaves the focus where it is. */
  busy: boolean;
}

/**
 * Wraps `effect`, so that `run` does nothing while it is running or within a double tap of its
 * start.
 */
export function useAction<Args extends unknown[]>(
  effect: (...args: Args) => unknown,
  onError: (error: unknown) => void,
): Action<Args> {
  const busy = useSignal(false);
  const run = async (args: Args): Promise<void> => {
    if (busy.peek()) return;
    busy.value = true;
    const tapOver = new Promise((resolve) => setTimeout(resolve, DOUBLE_TAP.ms));
    try {
      await effect(...args);
    } catch (error) {
      onError(error);
    }
    await tapOver;
    busy.value = false;
  };
  return { run: (...args) => void run(args), busy: busy.value };
}

interface Tap {
  click: MouseEvent;
  control: Element;
  name: string | null;
}

/** From now on, drops a second tap if the first has changed what is under the finger. */
export function guardTaps(): void {
  let first: Tap | undefined;
  const check = (event: MouseEvent): void => {
    // A click from a key, a screen reader or a script has no position.
    if (event.type === "click" && event.detail === 0) return;
    if (event.type === "pointerdown" && first && !isDoubleTap(first.click, event))
      first = undefined;
    // Some screen readers click without a `pointerdown`.
    if (first && event.timeStamp - first.click.timeStamp > 2 * DOUBLE_TAP.ms) first = undefined;
    const control = event.target instanceof Element ? event.target.closest(CONTROLS) : null;
    if (first && !isDeliberate(first, control)) {
      event.preventDefault();
      event.stopImmediatePropagation();
      if (event.type === "click") first = undefined;
    } else if (event.type === "click") {
      const pressed = control && (control.tagName !== "DIALOG" || control === event.target);
      first = pressed ? { click: event, control, name: nameOf(control) } : undefined;
    }
  };
  for (const type of TAP_EVENTS) addEventListener(type, check, { capture: true });
  addEventListener("keydown", ignoreHeldEnter, { capture: true });
}

function isDoubleTap(first: MouseEvent, second: MouseEvent): boolean {
  const distance = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return second.timeStamp - first.timeStamp < DOUBLE_TAP.ms && distance < DOUBLE_TAP.pixels;
}

/** Whether the second tap is on the first control or a sibling, and that control is unchanged. */
function isDeliberate({ control, name }: Tap, second: Element | null): boolean {
  if (control.matches(BACK) && second?.matches(BACK)) return true;
  const isNeighbour =
    second?.tagName === control.tagName && second.parentNode === control.parentNode;
  return isNeighbour && nameOf(control) === name;
}

/** A button whose text changes, as Copy does to Copied, is taken for another button. */
const nameOf = (control: Element): string | null => control.ariaLabel ?? control.textContent;

/** Enter that is held down would press a button, and then whichever gets the focus next. */
function ignoreHeldEnter(event: KeyboardEvent): void {
  const presses = event.target instanceof Element && event.target.matches("button, a, input");
  if (event.key === "Enter" && event.repeat && presses) event.preventDefault();
}
