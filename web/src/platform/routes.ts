/** Where in the app the page is. The relay serves only `/` and `/pair`, so routes are fragments. */

import { signal } from "@preact/signals";
import { load, save } from "./storage/local";

export type Route =
  | { page: "home" | "add" | "settings" | "diagnostics" }
  | { page: "pair"; link: string }
  | { page: "session"; machineId: string; sessionId: string };

export const HOME_URL = "/#/";
export const ADD_URL = "/#/add";
export const SETTINGS_URL = "/#/settings";
export const DIAGNOSTICS_URL = "/#/diagnostics";

export const sessionUrl = (machineId: string, sessionId: string): string =>
  `/#/m/${machineId}/s/${sessionId}`;

export const installed = matchMedia("(display-mode: standalone)").matches;

// A phone ends an installed app that it needs the memory of, and starts it again at `/`.
// A query is a tapped notification's, which names a session of its own.
if (installed && location.pathname === "/" && !location.hash && !location.search) {
  history.replaceState(null, "", load("lastUrl", HOME_URL));
}

export const route = signal(currentRoute());
let shownUrl = location.href;
addEventListener("popstate", follow);

/** The app is one level deep: from anywhere, the back gesture leads to the list. */
export function go(url: string): void {
  if (url === HOME_URL && aboveHome()) return history.back();
  if (route.peek().page === "home") history.pushState({ aboveHome: true }, "", url);
  else history.replaceState({ aboveHome: aboveHome() }, "", url);
  follow();
}

/** For a link's `onClick`. A click that asks for a new tab is left to the browser. */
export function followLink(event: MouseEvent & { currentTarget: HTMLAnchorElement }): void {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(event.currentTarget.getAttribute("href") ?? HOME_URL);
}

function aboveHome(): boolean {
  return (history.state as { aboveHome?: boolean } | null)?.aboveHome === true;
}

function follow(): void {
  // The file viewer keeps history entries of its own, under the session's URL.
  if (location.href === shownUrl) return;
  shownUrl = location.href;
  route.value = currentRoute();
  save("lastUrl", route.peek().page === "session" ? `/${location.hash}` : undefined);
}

function currentRoute(): Route {
  if (location.pathname !== "/") return { page: "pair", link: location.href };
  const [, machineId, sessionId] = /^#\/m\/(\w+)\/s\/(\w+)$/.exec(location.hash) ?? [];
  if (machineId && sessionId) return { page: "session", machineId, sessionId };
  if (`/${location.hash}` === ADD_URL) return { page: "add" };
  if (`/${location.hash}` === DIAGNOSTICS_URL) return { page: "diagnostics" };
  return { page: `/${location.hash}` === SETTINGS_URL ? "settings" : "home" };
}
