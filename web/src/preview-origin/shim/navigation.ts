/** Tells the app where the page is, and keeps the page's links within its frame. */

import { pathOf } from "../../protocol/loopback";
import { listen, meansServer, tell } from "./app";

/** The Navigation API, which older browsers lack. */
const { navigation } = window as { navigation?: EventTarget & { canGoBack: boolean } };
type NavigateEvent = Event & { destination: { url: string } };

const isOutermost = parent === top;
/** The frame may open no window, and may not replace the app. */
const leavesFrame = (target: string): boolean =>
  ["_blank", "_top"].includes(target) || (target === "_parent" && isOutermost);

/** Call once, before the page's own scripts. */
export function followNavigation(): void {
  if (isOutermost) reportLocation();
  listen((message) => {
    if (message.type === "reload") location.reload();
    else if (message.type === "back") history.back();
    else if (message.type === "go") location.assign(location.origin + message.path);
  });

  // On the window, these run after the page's own handlers.
  addEventListener("click", (event) => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    if (event.defaultPrevented || !link || !/^https?:/.test(link.href)) return;
    if (link.hasAttribute("download") && meansServer(new URL(link.href))) void download(link);
    else if (link.origin !== location.origin || leavesFrame(link.target)) visit(new URL(link.href));
    else return;
    event.preventDefault();
  });
  addEventListener("submit", ({ target: form }) => {
    if (!(form instanceof HTMLFormElement)) return;
    // A field named "action" or "target" hides the property.
    const action = new URL(form.getAttribute("action") ?? "", document.baseURI);
    if (action.origin !== location.origin && meansServer(action)) {
      form.setAttribute("action", location.origin + pathOf(action));
    }
    if (leavesFrame(form.getAttribute("target") ?? "")) form.removeAttribute("target");
  });
  navigation?.addEventListener("navigate", (event) => {
    const url = new URL((event as NavigateEvent).destination.url);
    if (!isOutermost || !/^https?:$/.test(url.protocol) || url.origin === location.origin) return;
    event.preventDefault();
    visit(url);
  });
  window.open = (url) => {
    if (url) visit(new URL(url, document.baseURI));
    return null;
  };
}

function visit(url: URL): void {
  if (meansServer(url)) location.assign(location.origin + pathOf(url));
  else tell({ type: "link", url: url.href });
}

/** Chromium fetches such a link past the worker, and would save the preview origin's 404. */
async function download(link: HTMLAnchorElement): Promise<void> {
  const response = await fetch(location.origin + pathOf(new URL(link.href)));
  if (!response.ok) return;
  const saver = document.createElement("a");
  saver.href = URL.createObjectURL(await response.blob());
  saver.download = link.download || (link.pathname.split("/").at(-1) ?? "");
  saver.click();
}

function reportLocation(): void {
  let last = "";
  const report = (): void => {
    const [path, { title }] = [pathOf(new URL(location.href)), document];
    const state = { path, title, canGoBack: navigation?.canGoBack ?? true };
    if (last !== (last = JSON.stringify(state))) tell({ type: "location", ...state });
  };
  for (const name of ["pushState", "replaceState"] as const) {
    const original = history[name].bind(history);
    history[name] = (...parameters) => {
      original(...parameters);
      report();
    };
  }
  for (const type of ["popstate", "hashchange", "DOMContentLoaded"]) addEventListener(type, report);
  navigation?.addEventListener("currententrychange", report);
  const changes = { subtree: true, childList: true, characterData: true };
  new MutationObserver(report).observe(document.head, changes);
  report();
}
