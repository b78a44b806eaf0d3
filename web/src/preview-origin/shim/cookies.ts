/** Gives scripts the cookies that the app keeps. The browser's own are shared by all ports of a host. */

import { fromLatin1, utf8 } from "../../protocol/bytes";
import { CookieJar, parseCookie } from "../../protocol/http/cookies";
import { toLatin1 } from "../../protocol/http/reader";
import { listen, settings, tell } from "./app";

/** Replaces `document.cookie`, which answers at once and so needs a copy of the cookies. */
export function replaceCookies(): void {
  const jar = new CookieJar(settings.cookies);
  listen((message) => {
    if (message.type !== "cookies") return;
    for (const cookie of message.cookies) jar.put(cookie, "server", Date.now());
  });
  Object.defineProperty(Document.prototype, "cookie", {
    configurable: true,
    enumerable: true,
    get: () =>
      new TextDecoder().decode(fromLatin1(jar.header(location.pathname, "script", Date.now()))),
    set(text: unknown) {
      const [line, { pathname }] = [toLatin1(utf8(String(text))), location];
      const cookie = parseCookie(line, pathname, Date.now());
      if (cookie && jar.put(cookie, "script", Date.now())) tell({ type: "cookie", line, pathname });
    },
  });
  Reflect.deleteProperty(window, "cookieStore");
}
