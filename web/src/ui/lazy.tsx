/** A component whose code is fetched when it is first drawn. */

import { signal } from "@preact/signals";
import type { FunctionComponent } from "preact";

/**
 * Wraps `load` in a component that shows a spinner until the code is there, or says that it failed.
 */
export function lazy<Props extends object>(
  load: () => Promise<FunctionComponent<Props>>,
  /** A likely cause of a failure to load. */
  hint = "",
): FunctionComponent<Props> {
  const loaded = signal<FunctionComponent<Props> | "failed" | undefined>(undefined);
  let loading: Promise<unknown> | undefined;
  return function Lazy(props) {
    loading ??= load().then(
      (component) => (loaded.value = component),
      () => (loaded.value = "failed"),
    );
    const Loaded = loaded.value;
    if (typeof Loaded === "function") return <Loaded {...props} />;
    return (
      <div class="empty">
        {Loaded ? (
          <>
            <p>This part of the app could not be loaded. {hint}</p>
            <button class="button" onClick={() => location.reload()}>
              Reload
            </button>
          </>
        ) : (
          <span class="spinner" role="progressbar" aria-label="Loading" />
        )}
      </div>
    );
  };
}
