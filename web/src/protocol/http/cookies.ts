/**
 * The cookies of one server (RFC 6265). With a single host, `Domain`, `Secure` and `SameSite` have
 * nothing to decide, and are ignored.
 */

import { trimmed } from "./messages";

/** `name` and `value` have a character for each byte. */
export interface Cookie {
  name: string;
  value: string;
  path: string;
  httpOnly: boolean;
  /** In Unix milliseconds. */
  expires?: number;
}

const MAX_COOKIE_BYTES = 4096;
/** Beyond either, the oldest cookies go. */
const MAX_COOKIES = 180;
const MAX_JAR_BYTES = 32 << 10;

/** Reads a `Set-Cookie` value that came from `pathname`. Undefined if a browser would ignore it. */
export function parseCookie(line: string, pathname: string, now: number): Cookie | undefined {
  if (/[^\t\x20-\x7e\x80-\xff]/.test(line)) return undefined;
  const [pair = "", ...rest] = line.split(";");
  const [name, value] = pair.includes("=") ? splitPair(pair) : ["", trimmed(pair)];
  const attributes = new Map(rest.map(splitPair).map(([key, text]) => [key.toLowerCase(), text]));
  const [given, maxAge = ""] = [attributes.get("path"), attributes.get("max-age")];
  const path = given?.startsWith("/") ? given : pathname.slice(0, pathname.lastIndexOf("/")) || "/";
  const size = name.length + value.length;
  if (size === 0 || size > MAX_COOKIE_BYTES || path.length > 1024) return undefined;
  const expires = /^-?\d+$/.test(maxAge)
    ? now + Number(maxAge) * 1000
    : Date.parse(attributes.get("expires")?.replaceAll("-", " ") ?? "");
  const httpOnly = attributes.has("httponly");
  return { name, value, path, httpOnly, expires: Number.isFinite(expires) ? expires : undefined };
}

/** Keeps cookies in the order in which they were last set. */
export class CookieJar {
  constructor(public cookies: Cookie[] = []) {}

  /** Adds, replaces or deletes. Returns false if that is not for a script to do. */
  put(cookie: Cookie, by: "server" | "script", now: number): boolean {
    const same = this.cookies.find(
      ({ name, path }) => name === cookie.name && path === cookie.path,
    );
    if (by === "script" && (cookie.httpOnly || (same?.httpOnly && isLive(same, now)))) return false;
    const kept = [...this.cookies, cookie].filter((each) => each !== same && isLive(each, now));
    let room = MAX_JAR_BYTES;
    const fits = ({ name, value, path }: Cookie): boolean =>
      (room -= name.length + value.length + path.length) >= 0;
    this.cookies = kept.slice(-MAX_COOKIES).reverse().filter(fits).reverse();
    return true;
  }

  /** The `Cookie` header for a request to `pathname`, or what a script there may read. */
  header(pathname: string, to: "server" | "script", now: number): string {
    const covers = (path: string): boolean =>
      pathname === path || pathname.startsWith(path.endsWith("/") ? path : `${path}/`);
    return this.cookies
      .filter((cookie) => isLive(cookie, now) && covers(cookie.path))
      .filter(({ httpOnly }) => to === "server" || !httpOnly)
      .sort((a, b) => b.path.length - a.path.length)
      .map(({ name, value }) => (name ? `${name}=${value}` : value))
      .join("; ");
  }
}

const isLive = ({ expires = Infinity }: Cookie, now: number): boolean => expires > now;

function splitPair(text: string): [string, string] {
  const at = text.includes("=") ? text.indexOf("=") : text.length;
  return [trimmed(text.slice(0, at)), trimmed(text.slice(at + 1))];
}
