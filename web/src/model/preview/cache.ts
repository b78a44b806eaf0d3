/**
 * Keeps a server's scripts, styles and pictures in memory, since a browser caches nothing that a
 * worker answers. Unless a file is marked `immutable`, the server is asked whether it has changed.
 */

import type { Bytes } from "../../protocol/bytes";
import { type Fields, fieldOf } from "../../protocol/http/messages";
import type { SiteRequest, SiteResponse } from "./site";

const MAX_BYTES = 32 << 20;
const MAX_ENTRY_BYTES = 8 << 20;
const DESTINATIONS = ["script", "style", "image", "font", "worker"];

type Entry = SiteResponse & { body: Bytes[]; size: number };

/** The responses of one server. The least recently used go first. */
export class ResponseCache {
  readonly #entries = new Map<string, Entry>();
  #size = 0;

  /** `ask` sends the request, with further fields. */
  async respond(
    { method, destination, path, headers }: SiteRequest,
    ask: (fields: Fields) => Promise<SiteResponse>,
  ): Promise<SiteResponse> {
    const isPlain = method === "GET" && !headers.some(([name]) => /^(?:if-|range$)/.test(name));
    if (!isPlain || !DESTINATIONS.includes(destination)) return ask([]);
    // Vite serves a style sheet as a module or as it is, by what it is wanted for.
    const key = `${destination} ${path}`;
    const kept = this.#entries.get(key);
    const fetched = kept && isImmutable(kept) ? undefined : await ask(kept ? conditions(kept) : []);
    const response =
      kept && (!fetched || fetched.status === 304) ? kept : (fetched as SiteResponse);
    this.#remove(key);
    return mayKeep(response) ? { ...response, body: this.#keep(key, response) } : response;
  }

  /** Passes the body on, and keeps it if it is read to its end. */
  async *#keep(key: string, response: SiteResponse): AsyncGenerator<Bytes> {
    const body: Bytes[] = [];
    let size = JSON.stringify([key, response.headers]).length;
    for await (const bytes of response.body) {
      if ((size += bytes.length) <= MAX_ENTRY_BYTES) body.push(bytes);
      else body.length = 0;
      yield bytes;
    }
    if (size > MAX_ENTRY_BYTES) return;
    this.#remove(key);
    this.#entries.set(key, { ...response, body, size });
    this.#size += size;
    for (const oldest of this.#entries.keys()) {
      if (this.#size <= MAX_BYTES) break;
      this.#remove(oldest);
    }
  }

  #remove(key: string): void {
    this.#size -= this.#entries.get(key)?.size ?? 0;
    this.#entries.delete(key);
  }
}

const controlOf = ({ headers }: SiteResponse): string => fieldOf(headers, "cache-control") ?? "";

const isImmutable = (response: SiteResponse): boolean =>
  /\bimmutable\b/i.test(controlOf(response)) && !/\bno-cache\b/i.test(controlOf(response));

function conditions({ headers }: SiteResponse): Fields {
  const [tag, time] = [fieldOf(headers, "etag"), fieldOf(headers, "last-modified")];
  return tag ? [["if-none-match", tag]] : time ? [["if-modified-since", time]] : [];
}

function mayKeep(response: SiteResponse): boolean {
  // These are the same in all of our requests for one key.
  const varies = (fieldOf(response.headers, "vary") ?? "")
    .split(",")
    .some((name) => !/^(?:origin|accept|accept-encoding|sec-fetch-dest)?$/i.test(name.trim()));
  if (response.status !== 200 || varies || /\bno-store\b/i.test(controlOf(response))) return false;
  return isImmutable(response) || conditions(response).length > 0;
}
