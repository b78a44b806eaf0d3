/** One running preview: what its page is showing, and the app's side of its worker and its shims. */

import { signal } from "@preact/signals";
import { messageOf } from "../../protocol/errors";
import { pathOf } from "../../protocol/loopback";
import type { FromShim, ShimSettings, ToShim } from "../../protocol/preview";
import { Problems } from "./problems";
import { type RequestContext, Requests } from "./requests";
import { CONNECTIONS, Server } from "./server";
import type { Site } from "./site";
import { PreviewSocket } from "./socket";
import { viteError } from "./vite";

/** The page and the frames within it. Beyond that the oldest frame loses its shim's services. */
const MAX_DOCUMENTS = 64;
const MAX_PATH_CHARACTERS = 8192;

/** A document whose shim has announced itself. */
interface ShimmedDocument {
  port: MessagePort;
  sockets: Map<number, PreviewSocket>;
}

interface Options {
  origins: RequestContext["origins"];
  /** The shim's code, which expects a constant `SETTINGS`. */
  shim: string;
  /** The page wants to go to a web address outside its site. */
  onLink: (url: URL) => void;
}

/** Serves `site` until `close`. It believes nothing that the page says, beyond showing it as text. */
export class Preview {
  /** Where the page is, from the first slash on. */
  readonly path;
  readonly title = signal("");
  readonly canGoBack = signal(false);
  readonly problems = new Problems();
  readonly requests: Requests;
  readonly #documents = new Set<ShimmedDocument>();
  /** The outermost document. A picture or plain text has no shim, and so is none. */
  #page?: ShimmedDocument;
  /** The path of the latest document that was served, in whatever frame. */
  #servedPath?: string;

  constructor(
    readonly site: Site,
    path: string,
    private readonly options: Options,
  ) {
    this.path = signal(path);
    this.requests = new Requests({
      site,
      origins: options.origins,
      shim: (request) => this.#shim(request),
      onProblem: (text) => this.report(text),
      onDocument: (served) => {
        this.#servedPath = served;
        if (!this.#page) this.#showServedPath();
      },
    });
    site.cookies.onChange = (cookie, author) => {
      for (const each of this.#documents) {
        if (each !== author) tell(each, { type: "cookies", cookies: [cookie] });
      }
    };
  }

  /** Takes the port of a new document's shim. A new outermost one ends all that the last one began. */
  addDocument(port: MessagePort, outermost: boolean, request: number, cookieChanges: number): void {
    const added: ShimmedDocument = { port, sockets: new Map() };
    if (outermost) {
      for (const each of this.#documents) this.#remove(each);
      this.requests.abandon(request);
      this.problems.clear(request);
      this.#page = added;
    }
    const oldestFrame = [...this.#documents].find((each) => each !== this.#page);
    if (oldestFrame && this.#documents.size >= MAX_DOCUMENTS) this.#remove(oldestFrame);
    this.#documents.add(added);
    port.onmessage = ({ data }: MessageEvent<FromShim | undefined>) => {
      if (data?.type) this.#receive(added, data);
    };
    const { changes, visible } = this.site.cookies;
    if (changes !== cookieChanges) tell(added, { type: "cookies", cookies: visible });
  }

  /** Passes a command to the page. Returns false if it has no shim to take it. */
  command(message: ToShim): boolean {
    if (this.#page) tell(this.#page, message);
    return this.#page !== undefined;
  }

  /** Lists a problem, with the addresses in it as the site knows them. */
  report(text: string): void {
    const shown = text.replaceAll(this.options.origins.preview, () => this.site.base);
    this.problems.add(shown, this.requests.count);
  }

  /** `path` as a URL would have it, if it is a path at all. */
  checkedPath(path: unknown): string | undefined {
    if (typeof path !== "string" || !path.startsWith("/")) return undefined;
    return pathOf(new URL(this.options.origins.preview + path.slice(0, MAX_PATH_CHARACTERS)));
  }

  /** Ends every connection. */
  close(): void {
    this.requests.close();
    for (const each of this.#documents) this.#remove(each);
  }

  #shim(request: number): string {
    const { port, cookies } = this.site;
    const settings: ShimSettings = {
      app: this.options.origins.app,
      request,
      port,
      cookies: cookies.visible,
      cookieChanges: cookies.changes,
    };
    return `{const SETTINGS=${JSON.stringify(settings)};${this.options.shim}\n}`;
  }

  #receive(from: ShimmedDocument, message: FromShim): void {
    const socket = "id" in message ? from.sockets.get(message.id) : undefined;
    switch (message.type) {
      case "location":
        if (from !== this.#page) return;
        this.#servedPath = undefined;
        this.path.value = this.checkedPath(message.path) ?? "/";
        this.title.value = textOf(message.title).slice(0, 200);
        this.canGoBack.value = message.canGoBack === true;
        return;
      case "problem":
        return this.report(textOf(message.text));
      case "link": {
        const url = textOf(message.url);
        if (/^https?:/.test(url) && URL.canParse(url)) this.options.onLink(new URL(url));
        return;
      }
      case "cookie":
        return this.site.cookies.set(textOf(message.line), textOf(message.pathname), from);
      case "needPort":
        return tell(from, { type: "port" }, [this.requests.connect()]);
      case "gone":
        if (from === this.#page) this.#showServedPath();
        return this.#remove(from);
      case "socketOpen":
        if (!socket && typeof message.id === "number") void this.#runSocket(from, message);
        return;
      case "socketSend":
        return socket?.send(message.data instanceof Blob ? message.data : textOf(message.data));
      case "socketClose":
        return socket?.close(
          Number.isInteger(message.code) ? message.code : 0,
          textOf(message.reason),
        );
      case "socketTaken":
        return socket?.taken();
    }
  }

  /** Stands in until a shim says where the page is, which that of a picture never does. */
  #showServedPath(): void {
    if (!this.#servedPath) return;
    this.path.value = this.#servedPath;
    this.title.value = "";
    this.canGoBack.value = true;
  }

  async #runSocket(from: ShimmedDocument, open: FromShim & { type: "socketOpen" }): Promise<void> {
    const { id } = open;
    const path = this.checkedPath(open.path) ?? "/";
    const protocols = Array.isArray(open.protocols) ? open.protocols.map(textOf) : [];
    const others = [...this.#documents].reduce((sum, { sockets }) => sum + sockets.size, 0);
    const refuse = (why: string): never => {
      tell(from, { type: "socketClosed", id, code: 1006, reason: "" });
      throw new Error(why);
    };
    try {
      if (!(this.site instanceof Server)) return refuse("This page is a file, and has no server.");
      if (others >= CONNECTIONS.socket) refuse(`A preview may have ${others} open at a time.`);
      const socket = new PreviewSocket((event) => {
        const error = event.type === "socketMessage" && viteError(protocols, event.data);
        if (error) this.report(error);
        tell(from, { ...event, id });
      });
      from.sockets.set(id, socket);
      await socket.run(this.site, path, protocols);
    } catch (error) {
      this.report(`WebSocket ${path} failed: ${messageOf(error)}`);
    } finally {
      from.sockets.delete(id);
    }
  }

  #remove(gone: ShimmedDocument): void {
    if (gone === this.#page) this.#page = undefined;
    this.#documents.delete(gone);
    for (const socket of gone.sockets.values()) socket.drop();
    gone.port.close();
  }
}

const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

const tell = ({ port }: ShimmedDocument, message: ToShim, ports: MessagePort[] = []): void =>
  port.postMessage(message, ports);
