/** Tells the app of the page's errors, and of the failed requests that don't pass through the app. */

import { isLoopback } from "../../protocol/loopback";
import { SHIM_PATH } from "../../protocol/preview";
import { meansServer, settings, tell } from "./app";

const STACK_LINES = 4;

const report = (text: string): void => tell({ type: "problem", text: text.slice(0, 2000) });

/** Call once, before the page's own scripts. */
export function reportProblems(): void {
  const logError = console.error.bind(console);
  console.error = (...values: unknown[]) => {
    logError(...values);
    report(format(values));
  };
  addEventListener("unhandledrejection", ({ reason }) =>
    report(`Uncaught (in promise) ${describe(reason)}`),
  );
  // All that a file fetches from elsewhere is reported as blocked.
  if (settings.port) {
    reportRemoteFetches();
    reportRemoteXhrs();
  }
  addEventListener("error", reportError, { capture: true });
  addEventListener("securitypolicyviolation", ({ blockedURI }) => {
    if (!URL.canParse(blockedURI)) return;
    report(`${blockedURI} was blocked: ${whyBlocked(new URL(blockedURI))}`);
  });
}

const isRemote = (url: URL): boolean =>
  url.protocol === "https:" && url.origin !== location.origin && !isLoopback(url);

function reportRemoteFetches(): void {
  const original = fetch.bind(window);
  window.fetch = async (input, options) => {
    const url = new URL(input instanceof Request ? input.url : input, document.baseURI);
    try {
      const response = await original(input, options);
      if (isRemote(url) && response.status >= 400) report(`${url.href} failed: ${response.status}`);
      return response;
    } catch (error) {
      if (isRemote(url) && error instanceof TypeError)
        report(`${url.href} failed: ${error.message}`);
      throw error;
    }
  };
}

function reportRemoteXhrs(): void {
  const { prototype } = XMLHttpRequest;
  const open = Reflect.get(prototype, "open");
  const addresses = new WeakMap<XMLHttpRequest, URL>();
  function onEnd(this: XMLHttpRequest, { type }: Event): void {
    const url = addresses.get(this);
    if (!url || !isRemote(url) || (type === "load" && this.status < 400)) return;
    report(`${url.href} failed: ${this.status || "no answer"}`);
  }
  prototype.open = function (...parameters: [string, string | URL]) {
    Reflect.apply(open, this, parameters);
    addresses.set(this, new URL(parameters[1], document.baseURI));
    for (const type of ["load", "error", "timeout"]) this.addEventListener(type, onEnd);
  };
}

function reportError(event: Event): void {
  if (event instanceof ErrorEvent) {
    const { message, filename, lineno } = event;
    const error: unknown = event.error;
    const hasStack = error instanceof Error && /:\d+:\d+/.test(error.stack ?? "");
    report(hasStack ? `Uncaught ${describe(error)}` : `${message} (${filename}:${lineno})`);
    return;
  }
  const { src, href } = event.target as { src?: unknown; href?: unknown };
  const address = src || href;
  // Whatever is not HTTPS, or is asked for by a file, has been reported as blocked.
  if (typeof address !== "string" || !address.startsWith("https:") || !settings.port) return;
  if (!meansServer(new URL(address))) report(`${address} could not be loaded.`);
}

function whyBlocked(url: URL): string {
  if (!settings.port) return "a file may load nothing remote, and no frame or worker.";
  return isLoopback(url) ? "a preview reaches no other port." : "a preview needs HTTPS for that.";
}

/** Fills in `%s` and its like, as the console does. */
function format([first, ...rest]: unknown[]): string {
  const fill = (code: string): string => {
    if (rest.length === 0) return code;
    const value = rest.shift();
    return code === "%c" ? "" : describe(value);
  };
  const start = typeof first === "string" ? first.replace(/%[sdifoOc]/g, fill) : describe(first);
  return [start, ...rest.map(describe)].join(" ");
}

function describe(value: unknown): string {
  try {
    if (value instanceof Error) {
      // Only Chromium begins the stack with the message.
      const frames = (value.stack ?? "")
        .split("\n")
        .filter((line) => /:\d+:\d+\)?$/.test(line) && !line.includes(SHIM_PATH));
      const shown = frames.slice(0, STACK_LINES).map((line) => `  ${line.trim()}`);
      return [`${value.name}: ${value.message}`, ...shown].join("\n");
    }
    return typeof value === "string" ? value : (JSON.stringify(value) ?? typeof value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}
