/** Tells the web addresses that mean "this computer". */

const LOOPBACK_HOST = /^(?:(?:[\w-]+\.)*localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** Servers that listen on every address print `0.0.0.0` or `[::]`, so those count too. */
export const isLoopback = ({ hostname }: URL): boolean => LOOPBACK_HOST.test(hostname);

/** The address in `text`, if that is nothing but a web address on loopback. */
export function loopbackUrl(text: string): URL | undefined {
  const url = /^https?:\/\/\S+$/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  return url && isLoopback(url) ? url : undefined;
}

/** The port that a URL names or implies. */
export const portOf = ({ port, protocol }: URL): number =>
  Number(port || (["https:", "wss:"].includes(protocol) ? 443 : 80));

/** All that follows a URL's origin. */
export const pathOf = ({ pathname, search, hash }: URL): string => pathname + search + hash;
