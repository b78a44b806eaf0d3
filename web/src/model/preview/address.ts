/** Reads what a person types into a preview's address line. */

import { loopbackUrl } from "../../protocol/loopback";

/** Takes a path on the server of `current`, a port with or without a path, or a plain HTTP address on loopback. */
export function typedAddress(typed: string, current: string): URL | undefined {
  const text = typed.trim().replaceAll(" ", "%20");
  if (text.startsWith("/")) return loopbackUrl(new URL(current).origin + text);
  const address = text.replace(/^:?(?=\d+(?:$|[/?#]))/, "localhost:").replace(/^http:\/\//i, "");
  const url = loopbackUrl(`http://${address}`);
  return url?.port === "0" ? undefined : url;
}
