/** Fetches the app's files, and evens out the differences between the hosts that serve them. */

/** The path of the app's one page. */
export const PAGE = "index.html";

/**
 * What a relay's headers do, and a page can't do for itself. The page has its own content security
 * policy, to which this adds.
 */
const PAGE_HEADERS = {
  "content-security-policy": "frame-ancestors 'none'",
  "cross-origin-opener-policy": "same-origin",
  "permissions-policy": "camera=(self), microphone=(), geolocation=()",
  "x-content-type-options": "nosniff",
};
/** A worker gets its policy from its script's headers, not from the page that starts it. */
const FILE_HEADERS = {
  "content-security-policy": "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'",
  "x-content-type-options": "nosniff",
};

/** Gives the file with the security headers that its host left out, or a 404 if it isn't there. */
export async function fetchAppFile(path: string): Promise<Response> {
  // An asset's name holds its hash, so a copy in the browser's HTTP cache can't be out of date.
  // But that cache may also hold the host's answer from before the asset was published.
  let response = path.startsWith("assets/") ? await fetch(path) : undefined;
  if (!response || !isFile(path, response)) response = await fetch(path, { cache: "no-cache" });
  if (!isFile(path, response)) return new Response(null, { status: 404 });

  const headers = new Headers(response.headers);
  for (const [name, value] of Object.entries(path === PAGE ? PAGE_HEADERS : FILE_HEADERS)) {
    if (!headers.has(name)) headers.set(name, value);
  }
  // A new response also hides a redirect, with which a browser would refuse it as a page.
  return new Response(response.body, { headers });
}

/** Some hosts answer every unknown path with the page. */
function isFile(path: string, { ok, headers }: Response): boolean {
  return ok && (path === PAGE || !headers.get("content-type")?.startsWith("text/html"));
}
