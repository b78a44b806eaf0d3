/** A localStorage for tests without a browser, shared by any number of "tabs". */

import { vi } from "vitest";

export function stubStorage() {
  const items = new Map();
  const events = new EventTarget();
  const storage = {
    items,
    isFull: false,
    /** The browser tells its tabs that `key` has changed. */
    tellTabs: (key) =>
      events.dispatchEvent(Object.assign(new Event("storage"), { key: `transom.1.${key}` })),
  };
  vi.stubGlobal("navigator", {});
  vi.stubGlobal("addEventListener", events.addEventListener.bind(events));
  vi.stubGlobal("removeEventListener", events.removeEventListener.bind(events));
  vi.stubGlobal("localStorage", {
    getItem: (key) => items.get(key),
    removeItem: (key) => items.delete(key),
    setItem(key, value) {
      if (storage.isFull) throw new DOMException("full", "QuotaExceededError");
      items.set(key, value);
    },
  });
  return storage;
}
