/** Which origins a relay may have. They come from links and from people, so each is checked. */

/** Browsers allow more in a host name, such as quotes, but no DNS name or address has it. */
const PLAIN_HOST = /^([a-z0-9_.-]+|\[[0-9a-f:]+\])$/;
/** Every spelling of this computer that `URL` leaves: names, IPv4, IPv6, and IPv4 inside IPv6. */
const LOOPBACK_HOST =
  /^((.+\.)?localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:(7f[0-9a-f]{2}:[0-9a-f]+|0:0)\])$/;

/** Whether `text` is exactly an origin, and is `https`, or `http` on this computer. */
export function isRelayOrigin(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { origin, protocol, hostname, port } = new URL(text);
  if (origin !== text || !PLAIN_HOST.test(hostname) || port === "0") return false;
  const local = hostname === "localhost" || hostname === "127.0.0.1";
  return protocol === "https:" || (protocol === "http:" && local);
}

/** Whether the origin names the computer that the browser runs on. */
export const isLoopback = (origin: string): boolean => LOOPBACK_HOST.test(new URL(origin).hostname);

/** A relay as people are shown it. The host stays in punycode, so look-alike letters stand out. */
export const relayName = (origin: string): string => origin.replace(/^https:\/\//, "");
