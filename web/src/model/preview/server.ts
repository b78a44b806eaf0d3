/** A web server on a loopback port of the machine. Each request gets a connection of its own. */

import { retryWhileLost } from "../../client/files/retry";
import { Turns } from "../../client/files/turns";
import { type Forward, openForward } from "../../client/forward";
import type { Machine } from "../../client/machine";
import { machineKey } from "../../platform/storage/local";
import { browserHeaders } from "../../platform/this-device";
import { type Bytes, EMPTY, concat } from "../../protocol/bytes";
import { hasCode, messageOf } from "../../protocol/errors";
import { FORWARD_FIRST_BYTES } from "../../protocol/generated/limits";
import {
  type Fields,
  type ResponseHead,
  encodeRequestHead,
  readBody,
  readResponseHead,
} from "../../protocol/http/messages";
import { ByteReader } from "../../protocol/http/reader";
import { isLoopback, portOf } from "../../protocol/loopback";
import { ResponseCache } from "./cache";
import { decoded } from "./content-encoding";
import { type Site, SiteError, type SiteRequest, type SiteResponse } from "./site";
import { SiteCookies } from "./site-cookies";

/**
 * Connections at a time. Together they stay under the daemon's limit for a channel. Pages have
 * their own, so that one still loads while the others hang.
 */
export const CONNECTIONS = { page: 8, resource: 64, socket: 32 };
/** Long enough for a first compilation, or a long poll. */
const ANSWER_TIMEOUT_MS = 120_000;
const UPLOAD_BLOCK_BYTES = 256 << 10;

/** The fields that a browser sets, and never lets a script set. */
const OUR_FIELDS =
  /^(?:host|connection|keep-alive|upgrade|te|trailer|expect|transfer-encoding|content-length|accept-encoding|cookie|origin|referer|sec-fetch-.*|sec-websocket-.*|proxy-.*)$/;

/** The cache of the server that was previewed last. It lasts until the app is closed. */
let latest: { id: string; cache: ResponseCache } | undefined;

/** A connection on which the head of the response has been read. */
export interface Answered {
  head: ResponseHead;
  reader: ByteReader;
  forward: Forward;
}

/** The server that `url`, an address on loopback, names. */
export class Server implements Site {
  readonly id: string;
  readonly port: number;
  readonly base: string;
  readonly confined = false;
  readonly policy: string;
  readonly cookies: SiteCookies;
  readonly #hostname: string;
  readonly #turns = {
    page: new Turns(CONNECTIONS.page),
    resource: new Turns(CONNECTIONS.resource),
    socket: new Turns(CONNECTIONS.socket),
  };

  constructor(
    private readonly machine: Machine,
    url: URL,
  ) {
    // Servers refuse a request for the host that they print when they listen on every address.
    this.#hostname = ["0.0.0.0", "[::]"].includes(url.hostname) ? "localhost" : url.hostname;
    this.port = portOf(url);
    this.base = new URL(`http://${this.#hostname}:${this.port}`).origin;
    this.id = machineKey(machine.id, `preview.${serverName(url)}`);
    this.cookies = new SiteCookies(this.id);
    // Dialling takes four round trips, which can pass while the frame starts.
    machine.files.ready().catch(() => {});
    const own = ["localhost", "*.localhost", "127.0.0.1", "0.0.0.0"].map(
      (host) => `http://${host}:${this.port}`,
    );
    this.policy = `default-src 'self' https: wss: data: blob: 'unsafe-inline' 'unsafe-eval' ${own.join(" ")}`;
  }

  owns(url: URL): boolean {
    const isPlain = url.protocol === "http:" && isLoopback(url);
    return isPlain && serverName(url) === serverName(new URL(this.base));
  }

  respond(request: SiteRequest, signal: AbortSignal): Promise<SiteResponse> {
    if (latest?.id !== this.id) latest = { id: this.id, cache: new ResponseCache() };
    return latest.cache.respond(request, (conditions) => this.#fetch(request, conditions, signal));
  }

  forget(): void {
    this.cookies.clear();
    latest = undefined;
  }

  async #fetch(request: SiteRequest, more: Fields, signal: AbortSignal): Promise<SiteResponse> {
    const { method, mode, destination, referrer, body } = request;
    const onlyReads = ["GET", "HEAD"].includes(method);
    const fields: Fields = [
      ...more,
      ["connection", "close"],
      // The channel compresses.
      ["accept-encoding", "identity"],
      ["sec-fetch-site", "same-origin"],
      ["sec-fetch-mode", mode],
      ["sec-fetch-dest", mode === "navigate" ? "document" : destination || "empty"],
    ];
    if (referrer) fields.push(["referer", this.base + referrer]);
    if (!onlyReads) fields.push(["origin", this.base], ["content-length", `${body?.size ?? 0}`]);
    const kind = mode === "navigate" ? "page" : "resource";
    const checked = { ...request, body: onlyReads ? undefined : body };
    const { head, reader } = await this.exchange(checked, fields, kind, signal);
    if (head.status === 101) throw new SiteError("No answer", "The server left HTTP unasked.");
    return decoded({ ...head, body: readBody(reader, method, head) }, method);
  }

  /** Sends a request with further `fields`, and with the cookies. Rejects with a `SiteError`. */
  async exchange(
    request: Pick<SiteRequest, "method" | "path" | "headers" | "body" | "credentials">,
    fields: Fields,
    kind: keyof typeof CONNECTIONS,
    signal: AbortSignal,
  ): Promise<Answered> {
    const { method, path, body } = request;
    const hasCookies = request.credentials !== "omit";
    const cookie = hasCookies ? this.cookies.header(path) : "";
    const given = request.headers.filter(([name]) => !OUR_FIELDS.test(name));
    const defaults = browserHeaders().filter(([name]) => !given.some(([each]) => each === name));
    const headers: Fields = [["host", new URL(this.base).host], ...fields, ...given, ...defaults];
    if (cookie) headers.push(["cookie", cookie]);

    const wait = new Wait(signal);
    const attempt = async (): Promise<Answered> => {
      const head = encodeRequestHead(method, path, headers);
      const early = body?.slice(0, Math.max(0, FORWARD_FIRST_BYTES - head.length));
      const first = concat([head, early ? await bytesOf(early) : EMPTY]);
      const forward = await this.#connect(kind, first, wait, signal);
      // A server may answer without reading it all, so only the answer tells of a failure.
      if (body) upload(forward, body.slice(early?.size), wait).catch(() => {});
      const reader = new ByteReader(() => forward.read());
      return { head: await readResponseHead(reader), reader, forward };
    };
    try {
      const answering = method === "GET" ? retryWhileLost(attempt, signal) : attempt();
      const answered = await Promise.race([answering, wait.over]);
      for (const [name, line] of answered.head.headers) {
        if (name === "set-cookie" && hasCookies) this.cookies.set(line, path);
      }
      return answered;
    } catch (error) {
      throw this.#explain(error, wait, kind);
    } finally {
      wait.stop();
    }
  }

  /** The connection keeps its turn until `signal` aborts, or its channel is lost. */
  #connect(
    kind: keyof typeof CONNECTIONS,
    first: Bytes,
    wait: Wait,
    signal: AbortSignal,
  ): Promise<Forward> {
    const address = /^\[?([\d.:]+)\]?$/.exec(this.#hostname)?.[1];
    return new Promise((resolve, reject) => {
      const hold = async (): Promise<void> => {
        wait.on = "machine";
        const channel = await Promise.race([this.machine.files.ready(), wait.over]);
        signal.throwIfAborted();
        wait.on = "server";
        const forward = await openForward(channel, { port: this.port, address }, first, signal);
        resolve(forward);
        await forward.closed;
      };
      wait.on = "turn";
      this.#turns[kind].run(hold, signal).catch(reject);
    });
  }

  #explain(error: unknown, wait: Wait, kind: keyof typeof CONNECTIONS): SiteError {
    const { name, online } = this.machine;
    if (hasCode(error, "not_found")) {
      const advice = "Start the server, or wait until it has restarted.";
      return new SiteError(
        "No server",
        `Nothing listens on port ${this.port} of ${name}. ${advice}`,
      );
    }
    if (hasCode(error, "denied")) return new SiteError("Previews are off", messageOf(error));
    if (!wait.timedOut) return new SiteError("No answer", messageOf(error));
    if (wait.on === "machine" || !online)
      return new SiteError("Offline", `Not connected to ${name}.`);
    return wait.on === "turn"
      ? new SiteError("Too many requests", `${CONNECTIONS[kind]} requests are open, and none ends.`)
      : new SiteError("No answer", `The server sent nothing for ${ANSWER_TIMEOUT_MS / 1000} s.`);
  }
}

/** The wait for the head of one response. */
class Wait {
  on: "turn" | "machine" | "server" = "turn";
  timedOut = false;
  /** Rejects when the time is up, or the signal aborts. */
  readonly over: Promise<never>;
  #timer?: ReturnType<typeof setTimeout>;
  #giveUp = (): void => {};

  constructor(signal: AbortSignal) {
    this.over = new Promise((_, reject) => {
      this.#giveUp = () => reject(new Error("The request was given up."));
    });
    signal.addEventListener("abort", this.#giveUp, { once: true });
    this.#start();
  }

  /** Starts the time again, unless the wait has ended. */
  extend(): void {
    if (this.#timer === undefined) return;
    clearTimeout(this.#timer);
    this.#start();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #start(): void {
    this.#timer = setTimeout(() => {
      this.timedOut = true;
      this.#giveUp();
    }, ANSWER_TIMEOUT_MS);
  }
}

/** The usual names of loopback mean one server. Another address, such as 127.0.0.2, may not. */
function serverName(url: URL): string {
  const isOther = /^127\.[\d.]+$/.test(url.hostname) && url.hostname !== "127.0.0.1";
  return isOther ? `${url.hostname}:${portOf(url)}` : `${portOf(url)}`;
}

const bytesOf = async (blob: Blob): Promise<Bytes> => new Uint8Array(await blob.arrayBuffer());

async function upload(forward: Forward, body: Blob, wait: Wait): Promise<void> {
  for (let offset = 0; offset < body.size; offset += UPLOAD_BLOCK_BYTES) {
    await forward.write(await bytesOf(body.slice(offset, offset + UPLOAD_BLOCK_BYTES)));
    wait.extend();
  }
}
