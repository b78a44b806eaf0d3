/**
 * The preview origin's service worker. It hands each request of a previewed page to the app,
 * through a message port, and stores nothing.
 */

import { type Fields, fieldOf, lacksBody } from "../protocol/http/messages";
import { isLoopback } from "../protocol/loopback";
import {
  BOOTSTRAP_PATH,
  CONFINED_POLICY,
  CONFINED_QUERY,
  type FromWorker,
  type PageRequest,
  SETTINGS_PATH,
  type ToWorker,
  type WorkerCommand,
} from "../protocol/preview";

declare const self: ServiceWorkerGlobalScope;

/** A page can give this worker a port of its own and answer itself, but it can't change this URL. */
const CONFINED = location.search === CONFINED_QUERY;
/** Some hosts redirect to a page's name without its extension. */
const OWN_PATHS = [BOOTSTRAP_PATH, BOOTSTRAP_PATH.replace(".html", ""), SETTINGS_PATH];
const PORT_TIMEOUT_MS = 5000;

let app: MessagePort | undefined;
let reconnecting: Promise<void> | undefined;
let onConnected = (): void => {};
let lastId = 0;
const receivers = new Map<number, (message: ToWorker) => void>();

self.addEventListener("install", (event) => event.waitUntil(self.skipWaiting()));

self.addEventListener("message", (event) => {
  const [command, port] = [event.data as WorkerCommand, event.ports[0]];
  if (command === "connect" && port) connect(port);
  if (command === "countOthers" && port) {
    event.waitUntil(countOthers(event.source as Client).then((count) => port.postMessage(count)));
  }
});

self.addEventListener("fetch", (event) => {
  const { request } = event;
  const url = new URL(request.url);
  const isOurs = url.origin === location.origin;
  if (isOurs && OWN_PATHS.includes(url.pathname)) return;
  // Any site can open a tab at this origin. Only the app's frame may reach the server.
  if (request.destination === "document") event.respondWith(pageForTab());
  else if (isOurs || isLoopback(url) || CONFINED) event.respondWith(respond(request));
});

function pageForTab(): Response {
  const headers = { "content-security-policy": "default-src 'none'; sandbox" };
  return new Response("A preview runs only inside Transom's app.", { status: 404, headers });
}

function connect(port: MessagePort): void {
  app?.close();
  for (const [id, receive] of receivers) receive({ type: "fail", id });
  port.onmessage = ({ data }: MessageEvent<ToWorker>) => receivers.get(data.id)?.(data);
  app = port;
  onConnected();
}

/** A browser stops an idle worker, which then starts without its port. A page's shim gets another. */
async function reconnect(): Promise<void> {
  const connected = new Promise<void>((resolve) => (onConnected = resolve));
  // Each new port ends the one before it, so only one page is asked at a time.
  for (const page of await self.clients.matchAll()) {
    if (app || isTab(page)) continue;
    page.postMessage("needPort");
    await Promise.race([connected, new Promise((late) => setTimeout(late, PORT_TIMEOUT_MS))]);
  }
  reconnecting = undefined;
}

/** The frames and workers of this origin besides `asker`. A tab never holds a previewed page. */
async function countOthers(asker: Client): Promise<number> {
  const all = await self.clients.matchAll({ type: "all", includeUncontrolled: true });
  return all.filter((client) => client.id !== asker.id && !isTab(client)).length;
}

const isTab = ({ frameType }: Client): boolean => ["top-level", "auxiliary"].includes(frameType);

async function respond(request: Request): Promise<Response> {
  const { method, url, referrer, mode, destination, credentials } = request;
  const body = ["GET", "HEAD"].includes(method) ? undefined : await request.blob();
  if (!app) await (reconnecting ??= reconnect());
  if (app) {
    const headers = [...request.headers];
    const asked = { method, url, headers, body, referrer, mode, destination, credentials };
    return ask(app, asked, request.signal);
  }
  if (mode !== "navigate") return Response.error();
  const { pathname, search } = new URL(url);
  return Response.redirect(`${BOOTSTRAP_PATH}#${pathname}${search}`, 303);
}

function ask(port: MessagePort, request: PageRequest, signal: AbortSignal): Promise<Response> {
  const id = ++lastId;
  const send = (message: FromWorker): void => port.postMessage(message);
  return new Promise((resolve) => {
    let chunks: ReadableStreamDefaultController<Uint8Array>;
    /** The chunks that have arrived since the app was last asked for more. */
    let owed = 0;
    const cancel = (): void => {
      if (receivers.delete(id)) send({ type: "cancel", id });
    };
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => void (chunks = controller),
      pull: () => {
        for (; owed > 0; owed--) send({ type: "pull", id });
      },
      cancel,
    });
    signal.addEventListener("abort", () => {
      cancel();
      resolve(Response.error());
    });
    receivers.set(id, (message) => {
      if (message.type === "head") return resolve(responseOf(message, request.method, body));
      if (message.type === "chunk") {
        owed++;
        return chunks.enqueue(message.bytes);
      }
      receivers.delete(id);
      if (message.type === "end") return chunks.close();
      chunks.error(new TypeError("The preview's request failed."));
      resolve(Response.error());
    });
    send({ type: "request", id, request });
  });
}

function responseOf(
  { head }: ToWorker & { type: "head" },
  method: string,
  body: ReadableStream,
): Response {
  const headers = CONFINED ? confined(head.headers) : head.headers;
  return new Response(lacksBody(method, head.status) ? null : body, { ...head, headers });
}

/** Only the type is kept. Many other fields can name a remote address, such as one for reports. */
function confined(given: Fields): Fields {
  return [
    ["content-type", fieldOf(given, "content-type") ?? ""],
    ["content-security-policy", CONFINED_POLICY],
    // Where a browser knows it, this also stops the connections that no policy covers.
    ["connection-allowlist", "(response-origin)"],
  ];
}
