/** Lets Back, or a phone's back gesture, close what lies over a viewer and not the file with it. */

import { useLayoutEffect } from "preact/hooks";

const overlayInHistory = (): unknown => (history.state as { overlay?: unknown } | null)?.overlay;

// A reload has closed what this entry stood for.
if (overlayInHistory()) history.back();

/** Keeps an entry in the browser's history for as long as the component is drawn. */
export function useCloseOnBack(onClose: () => void): void {
  useLayoutEffect(() => {
    const overlay = crypto.randomUUID();
    // The rest of the state is kept, so that the reader sees no change.
    history.pushState({ ...(history.state as object | null), overlay }, "");
    const onPop = (): void => void (overlayInHistory() === overlay || onClose());
    addEventListener("popstate", onPop);
    return () => {
      removeEventListener("popstate", onPop);
      if (overlayInHistory() === overlay) history.back();
    };
  }, []);
}
