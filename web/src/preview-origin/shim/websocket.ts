/** Carries the page's WebSockets through the app, since a service worker never sees them. */

import { utf8 } from "../../protocol/bytes";
import type { SocketEvent } from "../../protocol/preview";
import { listen, meansServer, tell } from "./app";

const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
const receivers = new Map<number, (event: SocketEvent) => void>();
let lastId = 0;

/** Sockets to any other host stay the browser's own. */
export function replaceWebSocket(): void {
  const Native = WebSocket;
  class WebSocketToServer extends ForwardedSocket {
    static override [Symbol.hasInstance](value: unknown): boolean {
      if (this !== WebSocketToServer)
        return Function.prototype[Symbol.hasInstance].call(this, value);
      return value instanceof ForwardedSocket || value instanceof Native;
    }

    constructor(address: string | URL, protocols: string | string[] = []) {
      const url = new URL(address, document.baseURI);
      if (!meansServer(url)) return new Native(address, protocols) as unknown as WebSocketToServer;
      super(url, [protocols].flat());
    }
  }
  Object.assign(WebSocketToServer, STATES);
  Object.assign(ForwardedSocket.prototype, STATES);
  for (const type of ["open", "message", "error", "close"]) defineHandler(type);
  Object.assign(window, { WebSocket: WebSocketToServer });
  listen((message) => "id" in message && receivers.get(message.id)?.(message));
}

class ForwardedSocket extends EventTarget {
  readonly url: string;
  readonly extensions = "";
  protocol = "";
  binaryType: BinaryType = "blob";
  readyState = STATES.CONNECTING;
  bufferedAmount = 0;
  readonly #id = ++lastId;

  constructor(url: URL, protocols: string[]) {
    super();
    this.url = url.href.replace(/^http/, "ws");
    receivers.set(this.#id, (event) => this.#receive(event));
    tell({ type: "socketOpen", id: this.#id, path: url.pathname + url.search, protocols });
  }

  send(message: unknown): void {
    if (this.readyState === STATES.CONNECTING) {
      throw new DOMException("Still in CONNECTING state.", "InvalidStateError");
    }
    const isBinary =
      message instanceof Blob || message instanceof ArrayBuffer || ArrayBuffer.isView(message);
    const data = isBinary ? new Blob([message as BlobPart]) : String(message);
    this.bufferedAmount += typeof data === "string" ? utf8(data).length : data.size;
    if (this.readyState === STATES.OPEN) tell({ type: "socketSend", id: this.#id, data });
  }

  close(code?: number, reason = ""): void {
    if (this.readyState >= STATES.CLOSING) return;
    this.readyState = STATES.CLOSING;
    tell({ type: "socketClose", id: this.#id, code: code ?? (reason ? 1000 : undefined), reason });
  }

  #receive(event: SocketEvent): void {
    if (event.type === "socketSent") this.bufferedAmount -= event.bytes;
    else if (event.type === "socketOpened" && this.readyState === STATES.CONNECTING) {
      [this.readyState, this.protocol] = [STATES.OPEN, event.protocol];
      this.dispatchEvent(new Event("open"));
    } else if (event.type === "socketMessage") {
      tell({ type: "socketTaken", id: this.#id });
      if (this.readyState !== STATES.OPEN) return;
      const asBlob = typeof event.data !== "string" && this.binaryType === "blob";
      const data = asBlob ? new Blob([event.data]) : event.data;
      this.dispatchEvent(new MessageEvent("message", { data, origin: new URL(this.url).origin }));
    } else if (event.type === "socketClosed") {
      const { code, reason } = event;
      const wasClean = code !== 1006;
      receivers.delete(this.#id);
      this.readyState = STATES.CLOSED;
      if (!wasClean) this.dispatchEvent(new Event("error"));
      this.dispatchEvent(new CloseEvent("close", { code, reason, wasClean }));
    }
  }
}

/** Defines a property such as `onmessage`. */
function defineHandler(type: string): void {
  const handlers = new WeakMap<EventTarget, unknown>();
  function call(this: EventTarget, event: Event): void {
    const handler = handlers.get(this);
    if (typeof handler === "function") handler.call(this, event);
  }
  Object.defineProperty(ForwardedSocket.prototype, `on${type}`, {
    configurable: true,
    get(this: EventTarget) {
      return handlers.get(this) ?? null;
    },
    set(this: EventTarget, handler: unknown) {
      handlers.set(this, handler);
      this.addEventListener(type, call);
    },
  });
}
