/** One site's cookies. The app keeps them, because a service worker can neither set nor read any. */

import { load, save } from "../../platform/storage/local";
import { type Cookie, CookieJar, parseCookie } from "../../protocol/http/cookies";

/** Stored under `key`, or without one only for as long as the preview is open. */
export class SiteCookies {
  /** Counts the changes, so that a document can tell whether it has missed any. */
  changes = 0;
  /** Gets each change as scripts may see it, and the document that made it, if one did. */
  onChange?: (cookie: Cookie, author?: object) => void;
  readonly #jar: CookieJar;

  constructor(private readonly key?: string) {
    this.#jar = new CookieJar(key ? load<Cookie[]>(key, []) : []);
  }

  /** The cookies as a page may know them. */
  get visible(): Cookie[] {
    return this.#jar.cookies.map(forScripts);
  }

  /** The `Cookie` header for a request to `path`. */
  header(path: string): string {
    return this.#jar.header(withoutQuery(path), "server", Date.now());
  }

  /** Takes a `Set-Cookie` line from the server, or from a script of the document `author`. */
  set(line: string, path: string, author?: object): void {
    const cookie = parseCookie(line, withoutQuery(path), Date.now());
    if (!cookie || !this.#jar.put(cookie, author ? "script" : "server", Date.now())) return;
    this.#save();
    this.onChange?.(forScripts(cookie), author);
  }

  /** Deletes them all. */
  clear(): void {
    this.#jar.cookies = [];
    this.#save();
  }

  #save(): void {
    const { cookies } = this.#jar;
    this.changes++;
    if (this.key) save(this.key, cookies.length > 0 ? cookies : undefined);
  }
}

/** The shim needs an HttpOnly cookie's name, to refuse a script that sets it. */
const forScripts = (cookie: Cookie): Cookie =>
  cookie.httpOnly ? { ...cookie, value: "" } : cookie;

/** A path without its query. */
export const withoutQuery = (path: string): string => path.split("?", 1)[0] ?? "";
