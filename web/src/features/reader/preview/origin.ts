/** Finds the origin on which previews run, which whoever serves the app names in `preview.json`. */

import { servedBy } from "../../../platform/hosting";
import { SiteError } from "../../../model/preview/site";

const TIMEOUT_MS = 20_000;
let known: string | undefined;

/** Previews can't run until the app's host is set up for them. */
export class NoPreviewOrigin extends SiteError {
  constructor(cause: string, origin?: string) {
    super("Previews aren't set up", `${cause} ${advice(origin)}`);
  }
}

/** Rejects with a `SiteError`. From its first success on, the app can frame no other origin. */
export async function previewOrigin(): Promise<string> {
  if (known) return known;
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch("preview.json", { cache: "no-cache", signal }).catch(() => {});
  if (!response || response.status >= 500) {
    throw new SiteError("Offline", `${location.host}, which serves this app, can't be reached.`);
  }
  const named: unknown = await response.json().then(
    (settings: { origin?: unknown } | null) => settings?.origin,
    () => undefined,
  );
  const url = typeof named === "string" && URL.canParse(named) ? new URL(named) : undefined;
  if (!url || !/^https?:\/\/[\w.:-]+$/.test(url.origin)) {
    throw new NoPreviewOrigin("A preview needs an address of its own, apart from this app's keys.");
  }
  if (url.origin === location.origin) {
    throw new NoPreviewOrigin("A preview can't share this app's address: it could read the keys.");
  }
  // Without this, a previewed page could take its frame, and what it has read, to a remote host.
  const policy = { httpEquiv: "Content-Security-Policy", content: `frame-src ${url.origin}` };
  if (!known) document.head.append(Object.assign(document.createElement("meta"), policy));
  return (known ??= url.origin);
}

function advice(origin: string | undefined): string {
  if (servedBy() === "static") {
    return "Run “transom export-app” with --preview-dir and --preview-url, and publish both folders.";
  }
  const check = "“transom doctor” checks it.";
  return origin
    ? `Open TCP port ${new URL(origin).port || 443} in the relay's firewall. ${check}`
    : `Start the relay with --preview-port 8443, and open that TCP port in its firewall. ${check}`;
}
