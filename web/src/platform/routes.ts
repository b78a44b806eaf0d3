/** Which page is shown, by URL. A static host rewrites no paths, so routes are fragments. */

import { signal } from "@preact/signals";
import { appPath, servedBy } from "./hosting";
import { load, save } from "./storage/local";

/** A page, and what it shows. */
export type Route =
  | { page: "home" | "add" | "settings" | "diagnostics" }
  | { page: "pair"; link: string }
  | { page: "session"; machineId: string; sessionId: string };

const PAGE = appPath();

/** The list of sessions. */
export const HOME_URL = `${PAGE}#/`;
/** The page that pairs with another machine. */
export const ADD_URL = `${PAGE}#/add`;
/** The settings page. */
export const SETTINGS_URL = `${PAGE}#/settings`;
/** The diagnostics page. */
export const DIAGNOSTICS_URL = `${PAGE}#/diagnostics`;

/** The URL of a session's page. */
export const sessionUrl = (machineId: string, sessionId: string): string =>
  `${PAGE}#/m/${machineId}/s/${sessionId}`;

/** Whether the app was opened from the home screen, and not in a tab. */
export const installed = matchMedia("(display-mode: standalone)").matches;

// A phone that is short of memory ends an installed app, and later starts it afresh. Return to the
// last session then, unless there is a query: that comes from a notification, and names its own.
if (installed && location.pathname === PAGE && !location.hash && !location.search) {
  history.replaceState(null, "", PAGE + new URL(load("lastUrl", HOME_URL), location.href).hash);
}

/** The current route. Change it with `go`. */
export const route = signal(currentRoute());
let shownUrl = location.href;
addEventListener("popstate", follow);

/** Navigates. History stays one level deep, so the back gesture always leads to the list. */
export function go(url: string): void {
  if (url === HOME_URL && aboveHome()) return history.back();
  if (route.peek().page === "home") history.pushState({ aboveHome: true }, "", url);
  else history.replaceState({ aboveHome: aboveHome() }, "", url);
  follow();
}

/** Shows a page from which Back, the button as well as the gesture, returns to the current one. */
export function visit(url: string): void {
  history.pushState({ aboveHome: true }, "", url);
  follow();
}

/** For a link's `onClick`. A click that asks for a new tab is left to the browser. */
export function followLink(event: MouseEvent & { currentTarget: HTMLAnchorElement }): void {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(event.currentTarget.getAttribute("href") ?? HOME_URL);
}

/** Whether the history entry before this one is the list, or the page that called `visit`. */
function aboveHome(): boolean {
  return (history.state as { aboveHome?: boolean } | null)?.aboveHome === true;
}

function follow(): void {
  // The reader keeps history entries of its own, under the session's URL.
  if (location.href === shownUrl) return;
  shownUrl = location.href;
  route.value = currentRoute();
  save("lastUrl", route.peek().page === "session" ? `/${location.hash}` : undefined);
}

function currentRoute(): Route {
  if (isPairingLink()) return { page: "pair", link: location.href };
  const [, machineId, sessionId] = /^#\/m\/(\w+)\/s\/(\w+)$/.exec(location.hash) ?? [];
  if (machineId && sessionId) return { page: "session", machineId, sessionId };
  if (PAGE + location.hash === ADD_URL) return { page: "add" };
  if (PAGE + location.hash === DIAGNOSTICS_URL) return { page: "diagnostics" };
  return { page: PAGE + location.hash === SETTINGS_URL ? "settings" : "home" };
}

/** Also true of a link that is cut short, so that the pairing page can say what is wrong with it. */
function isPairingLink(): boolean {
  const atRelaysPairingPage = servedBy() === "relay" && location.pathname === "/pair";
  return atRelaysPairingPage || /^#\d+(\.|$)/.test(location.hash);
}
