/** Brings a rendered viewer back to where it was scrolled, without its knowing. */

import type { RefObject } from "preact";
import { useAbortableEffect } from "../../../ui/viewers/hooks";
import type { FileView } from "../page-stack";

type Scrolled = NonNullable<FileView["scrolled"]>;

/**
 * Reports the scrolling of whatever scrolls up and down in `container`. It scrolls to `initial` as
 * soon as there is that much content, unless the user has begun to use the page.
 */
export function useKeptScroll(
  container: RefObject<HTMLElement>,
  initial: Scrolled | undefined,
  onScroll: (scrolled: Scrolled) => void,
): void {
  useAbortableEffect((signal) => {
    const element = container.current;
    if (!element) return;
    const report = ({ target }: Event): void => {
      if (!(target instanceof HTMLElement) || target.scrollHeight <= target.clientHeight) return;
      // An editor's heights are guesses until it has drawn the text, so it keeps a line instead.
      if (!target.closest(".code-viewer"))
        onScroll({ name: target.className, top: target.scrollTop });
    };
    element.addEventListener("scroll", report, { capture: true, passive: true, signal });
    if (!initial?.name) return;

    const restore = (): void => {
      const scroller = element.getElementsByClassName(initial.name)[0];
      if (!scroller || scroller.scrollHeight - scroller.clientHeight < initial.top - 1) return;
      scroller.scrollTop = initial.top;
      stop();
    };
    const observer = new MutationObserver(restore);
    const stop = (): void => observer.disconnect();
    observer.observe(element, { childList: true, subtree: true, attributeFilter: ["style"] });
    for (const type of ["pointerdown", "wheel"]) element.addEventListener(type, stop, { signal });
    signal.addEventListener("abort", stop);
    restore();
  }, []);
}
