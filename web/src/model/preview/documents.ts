/** The HTML that the app adds to a previewed page, or shows in its place. */

import { type Bytes, EMPTY, concat, utf8 } from "../../protocol/bytes";
import { toLatin1 } from "../../protocol/http/reader";
import type { SiteResponse } from "./site";

/** How far the doctype is looked for. */
const MAX_PROLOGUE_BYTES = 8192;

/**
 * Puts a script ahead of all that a document runs. It goes after the doctype, or the browser would
 * lay the page out in quirks mode. What follows is passed on as it arrives.
 */
export async function* withScript(body: SiteResponse["body"], src: string): AsyncGenerator<Bytes> {
  const tag = utf8(`<script src="${src}"></script>`);
  let held: Bytes | undefined = EMPTY;
  for await (const bytes of body) {
    if (!held) {
      yield bytes;
      continue;
    }
    held = concat([held, bytes]);
    const start = toLatin1(held.subarray(0, MAX_PROLOGUE_BYTES));
    const at = scriptPosition(start, held.length >= MAX_PROLOGUE_BYTES);
    if (at === undefined) continue;
    // The tag's bytes would be garbage in UTF-16.
    const isWide = /^(?:\xff\xfe|\xfe\xff)/.test(start);
    yield isWide ? held : concat([held.subarray(0, at), tag, held.subarray(at)]);
    held = undefined;
  }
  if (!held) return;
  const at = scriptPosition(toLatin1(held), true);
  yield concat([held.subarray(0, at), tag, held.subarray(at)]);
}

/** Undefined if only more of the document can tell. */
function scriptPosition(start: string, isAll: boolean): number | undefined {
  const before = /^(?:\xef\xbb\xbf)?(?:[\t\n\f\r ]|<!--[^]*?-->|<\?[^>]*>)*/.exec(start)?.[0] ?? "";
  const rest = start.slice(before.length);
  const doctype = /^<!doctype[^>]*>/i.exec(rest)?.[0];
  if (doctype) return before.length + doctype.length;
  const mayGoOn = /^(?:<?$|<[!?]|\xef\xbb?$|[\xfe\xff]$)/.test(rest);
  return mayGoOn && !isAll ? undefined : before.length;
}

/** The button of an error page: a link, or code to run. */
interface Action {
  label: string;
  href?: string;
  script?: string;
}

/** The page for a form that got no response. It doesn't offer to send that again unseen. */
export function failedFormPage(title: string, text: string): SiteResponse {
  const action = { label: "Back to the form", script: "history.back()" };
  return errorPage(title, `${text} Check whether the form arrived before you resend it.`, action);
}

/** The page for a navigation that got no response. */
export function errorPage(
  title: string,
  text: string,
  { label, href = "", script }: Action = { label: "Try again", script: "location.reload()" },
): SiteResponse {
  const escaped = (raw: string): string => raw.replace(/[&<>"]/g, (it) => `&#${it.charCodeAt(0)};`);
  const action = script ? ` onclick="${script}; return false"` : "";
  const html = `<!doctype html><html lang="en"><title>${escaped(title)}</title>
<meta name="color-scheme" content="light dark">
<style>
  body { display: grid; place-content: center; justify-items: center; gap: 12px; min-height: 90vh;
    margin: 0 24px; font: 16px/1.45 system-ui, sans-serif; text-align: center; }
  h1 { margin: 0; font-size: 19px; }
  p { margin: 0; max-width: 24em; opacity: 0.75; overflow-wrap: anywhere; }
  a { padding: 11px 18px; border-radius: 10px; background: #8883; color: inherit;
    font-weight: 600; text-decoration: none; }
</style>
<h1>${escaped(title)}</h1><p>${escaped(text)}</p><a href="${escaped(href)}"${action}>${label}</a>`;
  const headers: SiteResponse["headers"] = [["content-type", "text/html; charset=utf-8"]];
  return { status: 502, statusText: "Bad Gateway", headers, body: [utf8(html)] };
}
