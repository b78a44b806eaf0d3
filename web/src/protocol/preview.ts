/**
 * What the app and the preview origin say to each other. That origin has three parts:
 *
 * - the bootstrap, a page that clears the origin and starts the worker, and then makes way;
 * - the worker, which hands the previewed page's requests to the app;
 * - the shim, a script at the top of each previewed document, for what a worker can't see.
 *
 * The previewed page shares their origin, and can pose as any of them. So the app trusts none of
 * these messages, and each can do only what the page may do anyway.
 */

import type { Bytes } from "./bytes";
import type { Cookie } from "./http/cookies";
import type { Fields, ResponseHead } from "./http/messages";

/** Raise it when the app can no longer work with a bootstrap and worker that were exported earlier. */
export const PREVIEW_VERSION = 1;

/** Paths on the preview origin. The app itself answers for the shim. */
export const BOOTSTRAP_PATH = "/transom-preview.html";
export const SETTINGS_PATH = "/transom-preview.json";
export const WORKER_PATH = "/transom-preview-worker.js";
export const SHIM_PATH = "/transom-preview-shim.js";

/** Ends the shim's address in a document that is the answer to a posted form. */
export const POSTED_MARK = "#posted";

/** The query of the worker's URL with which it confines pages. */
export const CONFINED_QUERY = "?confined";

/**
 * The policy of a confined page, which may load nothing remote. It may start neither a frame nor a
 * worker from the preview origin's host, since those would have no policy.
 */
export const CONFINED_POLICY =
  "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; frame-src data: blob:; worker-src blob:; object-src 'none'; form-action 'self'";

/** How many chunks of a response the app sends before it waits for `pull`. */
export const CHUNKS_AHEAD = 8;

/** From a window on the preview origin to the app's window. `document` comes with a port. */
export type WindowMessage =
  | { type: "bootstrap"; version: number; path?: string }
  | { type: "started" }
  | { type: "failed"; reason: string }
  | { type: "document"; request: number; cookieChanges: number };

/** The app's answer to `bootstrap`. It comes with a port for the worker. */
export interface Start {
  type: "start";
  confined: boolean;
  /** `tab` is the storage that each tab has for itself. */
  clear: "all" | "tab" | "nothing";
  path: string;
}

/** From a window to the worker. The first two come with a port: the app's, or one for the count. */
export type WorkerCommand = "connect" | "countOthers" | "stayAwake";

/** One request of the page. */
export interface PageRequest {
  method: string;
  url: string;
  headers: Fields;
  body?: Blob;
  referrer: string;
  mode: string;
  destination: string;
  credentials: string;
}

/** From the worker to the app. */
export type FromWorker = { id: number } & (
  { type: "request"; request: PageRequest } | { type: "pull" | "cancel" }
);

/** From the app to the worker. */
export type ToWorker = { id: number } & (
  { type: "head"; head: ResponseHead } | { type: "chunk"; bytes: Bytes } | { type: "end" | "fail" }
);

/** What the app tells the shim as it serves it. */
export interface ShimSettings {
  app: string;
  /** The number of the request that fetched this document. */
  request: number;
  /** The server's port. A file has none. */
  port?: number;
  cookies: Cookie[];
  /** How often the cookies had changed by then. */
  cookieChanges: number;
}

/** From the shim to the app. */
export type FromShim =
  | { type: "location"; path: string; title: string; canGoBack: boolean }
  | { type: "problem"; text: string }
  | { type: "link"; url: string }
  | { type: "cookie"; line: string; pathname: string }
  | { type: "needPort" | "gone" }
  | { type: "socketOpen"; id: number; path: string; protocols: string[] }
  | { type: "socketSend"; id: number; data: string | Blob }
  | { type: "socketClose"; id: number; code?: number; reason: string }
  | { type: "socketTaken"; id: number };

/** What happens to one WebSocket. */
export type SocketEvent =
  | { type: "socketOpened"; protocol: string }
  | { type: "socketMessage"; data: string | ArrayBuffer }
  | { type: "socketSent"; bytes: number }
  | { type: "socketClosed"; code: number; reason: string };

/** From the app to the shim. `port` comes with a port for the worker. */
export type ToShim =
  | { type: "port" | "reload" | "back" }
  | { type: "go"; path: string }
  | { type: "cookies"; cookies: Cookie[] }
  | (SocketEvent & { id: number });
