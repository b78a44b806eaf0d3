/**
 * Carries `history.state`, which has the reader's open pages, across a reload that would drop it.
 *
 * Chromium drops it if the reloaded page has another opener policy than the one before. On a static
 * host that happens once, when the service worker first serves the page and adds that header.
 */

const KEY = "transom.historyState";

restore();
// A page that returns from the back-forward cache has left a copy too.
addEventListener("pageshow", restore);
addEventListener("pagehide", () => {
  if (history.state === null) return;
  withStorage((storage) => storage.setItem(KEY, JSON.stringify([location.href, history.state])));
});

function restore(): void {
  withStorage((storage) => {
    const [url, state] = JSON.parse(storage.getItem(KEY) ?? "[]") as [string?, unknown?];
    storage.removeItem(KEY);
    const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    const isLost = load?.type === "reload" && url === location.href && history.state === null;
    if (isLost) history.replaceState(state, "");
  });
}

function withStorage(use: (storage: Storage) => void): void {
  try {
    use(sessionStorage);
  } catch {
    // Storage is full or forbidden. At worst the reader closes.
  }
}
