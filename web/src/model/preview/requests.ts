/** Answers the requests that the preview origin's worker hands over, from one site and no other. */

import { signal } from "@preact/signals";
import { utf8 } from "../../protocol/bytes";
import { messageOf } from "../../protocol/errors";
import { type Fields, fieldOf } from "../../protocol/http/messages";
import {
  CHUNKS_AHEAD,
  type FromWorker,
  POSTED_MARK,
  type PageRequest,
  SHIM_PATH,
  type ToWorker,
} from "../../protocol/preview";
import { errorPage, failedFormPage, withScript } from "./documents";
import { type Site, SiteError, type SiteResponse } from "./site";

/** Open or waiting. A large app without a bundler asks for thousands of modules at once. */
const MAX_REQUESTS = 4096;
const MAX_HEAD_CHARACTERS = 32 << 10;
/** A browser keeps what a page doesn't read, in the process that runs the app too. */
const MAX_RESPONSE_BYTES = 128 << 20;
/** No browser lets a page send these. `TRACE` would show it the `HttpOnly` cookies. */
const FORBIDDEN_METHODS = /^(?:connect|trace|track)$/i;
const REDIRECTS = [301, 302, 303, 307, 308];

/** Fields about the connection or the server's own origin, and those that would stop the frame or the shim. */
const DROPPED_FIELDS =
  /^(?:connection|keep-alive|transfer-encoding|set-cookie|x-frame-options|content-security-policy.*|cross-origin-.*|clear-site-data|strict-transport-security|alt-svc)$/;

/** What `Requests` needs of its preview. */
export interface RequestContext {
  site: Site;
  /** The preview origin, and the app's. */
  origins: { preview: string; app: string };
  /** The shim's code, for the document that the request with this number fetched. */
  shim: (request: number) => string;
  onProblem: (text: string) => void;
  /** A frame has been given the document at `path`. */
  onDocument: (path: string) => void;
}

interface OpenRequest {
  number: number;
  life: AbortController;
  posted?: boolean;
  /** How many more chunks the worker wants. */
  wanted: number;
  resume?: () => void;
}

/** Serves one worker at a time. */
export class Requests {
  /** How many requests there have been. Each has the count up to it as its number. */
  count = 0;
  /** How many navigations wait for their response. */
  readonly navigating = signal(0);
  readonly #open = new Map<number, OpenRequest>();
  #port?: MessagePort;

  constructor(private readonly context: RequestContext) {}

  /** Gives a port for a worker, and ends the requests of the one before. */
  connect(): MessagePort {
    this.close();
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = ({ data }: MessageEvent<FromWorker | undefined>) => {
      if (typeof data?.id === "number") this.#receive(data);
    };
    this.#port = port1;
    return port2;
  }

  /** Fails the requests with a lower number, or all. A browser doesn't say when a page has left them. */
  abandon(before = Infinity): void {
    for (const [id, { number }] of this.#open) {
      if (number >= before) continue;
      this.#port?.postMessage({ type: "fail", id } satisfies ToWorker);
      this.#finish(id);
    }
  }

  /** Ends all requests, and takes no more. */
  close(): void {
    this.abandon();
    this.#port?.close();
  }

  #receive(message: FromWorker): void {
    const { id } = message;
    const open = this.#open.get(id);
    if (message.type === "cancel") this.#finish(id);
    else if (message.type === "pull" && open) {
      open.wanted++;
      open.resume?.();
    } else if (message.type === "request" && !open) void this.#serve(id, message.request);
  }

  #finish(id: number): void {
    const open = this.#open.get(id);
    this.#open.delete(id);
    open?.life.abort();
    open?.resume?.();
  }

  async #serve(id: number, request: PageRequest): Promise<void> {
    const life = new AbortController();
    const open: OpenRequest = { number: ++this.count, life, wanted: CHUNKS_AHEAD };
    this.#open.set(id, open);
    const send = (message: ToWorker): void => {
      life.signal.throwIfAborted();
      this.#port?.postMessage(message);
    };
    let label = "A request";
    try {
      if (!isWellFormed(request)) throw new Error("It is malformed, or its headers exceed 32 KiB.");
      label = `${request.method} ${request.url}`;
      open.posted = request.method === "POST";
      if (this.#open.size > MAX_REQUESTS) throw new Error(`${MAX_REQUESTS} requests are waiting.`);
      const { body, ...head } = await this.#respond(request, label, open);
      send({ type: "head", id, head });
      let total = 0;
      for await (const bytes of body) {
        if ((total += bytes.length) > MAX_RESPONSE_BYTES) {
          throw new Error(`A response may hold at most ${MAX_RESPONSE_BYTES >> 20} MiB.`);
        }
        while (open.wanted === 0 && !life.signal.aborted) {
          await new Promise<void>((resolve) => (open.resume = resolve));
        }
        open.wanted--;
        // A view would be sent with the whole of its buffer.
        send({ type: "chunk", id, bytes: bytes.slice() });
      }
      send({ type: "end", id });
    } catch (error) {
      if (life.signal.aborted) return;
      this.context.onProblem(`${label} failed: ${messageOf(error)}`);
      send({ type: "fail", id });
    }
    this.#finish(id);
  }

  async #respond(request: PageRequest, label: string, open: OpenRequest): Promise<SiteResponse> {
    const { site, shim, onProblem } = this.context;
    const path = this.#pathOf(request.url) ?? this.#pathOf(request.url.replace(/^https/, "http"));
    if (!path) throw new Error("A preview reaches no other port.");
    if (path.startsWith(`${SHIM_PATH}?`)) {
      const headers: Fields = [["content-type", "text/javascript; charset=utf-8"]];
      const body = [utf8(shim(Number(path.slice(SHIM_PATH.length + 1))))];
      return { status: 200, statusText: "OK", headers, body };
    }
    const navigates = request.mode === "navigate";
    let response;
    if (navigates) this.navigating.value++;
    try {
      const referrer = this.#pathOf(request.referrer);
      response = await site.respond({ ...request, path, referrer }, open.life.signal);
      const { status, statusText } = response;
      if (status >= 400) onProblem(`${label} failed: ${status} ${statusText}`);
    } catch (error) {
      if (!navigates || !(error instanceof SiteError) || open.life.signal.aborted) throw error;
      onProblem(`${label} failed: ${error.message}`);
      response = (open.posted ? failedFormPage : errorPage)(error.title, error.message);
    } finally {
      if (navigates) this.navigating.value--;
    }
    const location = REDIRECTS.includes(response.status) && fieldOf(response.headers, "location");
    if (!location) return this.#forBrowser(response, navigates ? path : undefined, open);

    const target = this.#redirectTarget(location, path);
    if (!navigates || target.origin === this.context.origins.preview) {
      return { ...response, headers: [["location", target.href]], body: [] };
    }
    const text = `The server redirects to ${target.origin}, which is outside this preview.`;
    const href = /^https?:$/.test(target.protocol) ? target.href : "/";
    return this.#forBrowser(errorPage("Another site", text, { label: "Go on", href }), path, open);
  }

  /** `documentPath` is given if the response is for a frame. */
  #forBrowser(
    response: SiteResponse,
    documentPath: string | undefined,
    { number, posted }: OpenRequest,
  ): SiteResponse {
    const { site, origins, onDocument } = this.context;
    let headers = response.headers.filter(([name]) => !DROPPED_FIELDS.test(name));
    headers.push([
      "content-security-policy",
      `${site.policy}; frame-ancestors 'self' ${origins.app}`,
    ]);
    // Safari refuses `http://localhost` in a secure page, before the worker sees it. Upgraded, it arrives.
    if (origins.preview.startsWith("https:")) {
      headers.push(["content-security-policy", "upgrade-insecure-requests"]);
    }
    const isDownload = /^attachment/i.test(fieldOf(headers, "content-disposition") ?? "");
    if (!documentPath || isDownload) return { ...response, headers };
    onDocument(documentPath);
    const isHtml = /^text\/html\b/i.test(fieldOf(headers, "content-type") ?? "");
    if (!isHtml) return { ...response, headers };
    headers = headers.filter(([name]) => name !== "content-length");
    const shim = `${SHIM_PATH}?${number}${posted ? POSTED_MARK : ""}`;
    return { ...response, headers, body: withScript(response.body, shim) };
  }

  /** On the preview origin, if it leads to this site. */
  #redirectTarget(location: string, from: string): URL {
    const { preview } = this.context.origins;
    // Each character stands for a byte, which `URL` would take for a whole letter.
    const escaped = location.replace(/[\x80-\xff]/g, (it) => `%${it.charCodeAt(0).toString(16)}`);
    const target = new URL(escaped, this.context.site.base + from);
    const path = this.#pathOf(target.href);
    return path ? new URL(preview + path + target.hash) : target;
  }

  /** The path and query on this site that `address` means, if it means this site. */
  #pathOf(address: string): string | undefined {
    if (!/^https?:/.test(address) || !URL.canParse(address)) return undefined;
    const url = new URL(address);
    const { site, origins } = this.context;
    return url.origin === origins.preview || site.owns(url) ? url.pathname + url.search : undefined;
  }
}

/** The page can send anything in the worker's name. */
function isWellFormed(request: PageRequest): boolean {
  const { method, url, referrer, mode, destination, credentials, headers, body } = request;
  const isField = (field: unknown[]): boolean =>
    Array.isArray(field) && field.length === 2 && /^[^A-Z]+$/.test(field[0] as string);
  if (!Array.isArray(headers) || !headers.every(isField)) return false;
  const texts = [method, url, referrer, mode, destination, credentials, ...headers.flat()];
  return (
    texts.every((text) => typeof text === "string") &&
    !FORBIDDEN_METHODS.test(method) &&
    texts.join().length <= MAX_HEAD_CHARACTERS &&
    (body === undefined || body instanceof Blob)
  );
}
