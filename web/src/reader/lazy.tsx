/** A component whose code is fetched when it is first drawn. */

import { signal } from "@preact/signals";
import type { FunctionComponent, JSX } from "preact";

export function lazy<P extends object>(
  load: () => Promise<FunctionComponent<P>>,
): FunctionComponent<P> & { preload: () => void } {
  const loaded = signal<FunctionComponent<P> | "failed" | undefined>(undefined);
  let started = false;
  const preload = (): void => {
    if (started) return;
    started = true;
    load().then(
      (component) => (loaded.value = component),
      () => (loaded.value = "failed"),
    );
  };

  function Lazy(props: P): JSX.Element {
    preload();
    const Component = loaded.value;
    if (typeof Component === "function") return <Component {...props} />;
    if (!Component) return <Waiting />;
    // Browsers remember a failed import until the page is loaded again.
    return (
      <div class="empty" role="alert">
        <p>This viewer could not be fetched. The relay may be out of reach, or newly upgraded.</p>
        <button class="button" onClick={() => location.reload()}>
          Reload the app
        </button>
      </div>
    );
  }
  return Object.assign(Lazy, { preload });
}

export function Waiting(): JSX.Element {
  return (
    <div class="empty reader-waiting" role="status" aria-label="Loading">
      <span class="spinner" />
    </div>
  );
}
