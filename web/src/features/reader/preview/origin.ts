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
  const response = await fetchSettings();
  if (!response) throw offline();
  // A browser's cookies ignore the port, so a previewed page can set them for the app's host.
  if (response.status === 431) {
    const cause = `This browser has too many cookies for ${location.hostname}, perhaps from a preview.`;
    throw new SiteError("Too many cookies", `${cause} Delete them in the browser's settings.`);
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

/** Why the preview origin doesn't answer. Its set-up is to blame only if the app's own host does. */
export async function explainSilence(origin: string): Promise<SiteError> {
  if (!(await fetchSettings())) return offline();
  return new NoPreviewOrigin(`${origin}, where previews run, does not answer.`, origin);
}

/** Undefined if the app's host can't be reached. */
async function fetchSettings(): Promise<Response | undefined> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const response = await fetch("preview.json", { cache: "no-cache", signal }).catch(() => {});
  return response && response.status < 500 ? response : undefined;
}

const offline = (): SiteError =>
  new SiteError("Offline", `${location.host}, which serves this app, can't be reached.`);

function advice(origin: string | undefined): string {
  if (servedBy() === "static") {
    return "Run “transom export-app” with --preview-dir and --preview-url, and publish both folders.";
  }
  const check = "“transom doctor” checks it.";
  return origin
    ? `Open TCP port ${new URL(origin).port || 443} in the relay's firewall, or try another network: some block that port. ${check}`
    : `Start the relay with --preview-port 8443, and open that TCP port in its firewall. ${check}`;
}
