// A channel to one file, for the orders of events that a real daemon can't be made to produce.

import { WireError, lost } from "../../../src/protocol/errors";

const CHUNK = 32 << 10;
const CAP = 8 << 20;
const turn = () => new Promise((resolve) => setImmediate(resolve));

export class OneFileChannel {
  requests = [];
  sent = 0;
  /** Runs before each chunk. */
  onChunk = () => {};
  open = new Map();
  #refs = 0;
  #version = 0;

  constructor(content) {
    this.write(content);
  }

  write(content) {
    this.content = Buffer.from(content);
    this.etag = `v${++this.#version}`;
  }

  drop() {
    for (const listener of this.open.values()) listener?.lost();
    this.open.clear();
  }

  fail(error) {
    for (const [ref, listener] of this.open) listener.message({ type: "eof", ref, error });
    this.open.clear();
  }

  async request(request, onAnswer) {
    this.requests.push(request);
    await turn();
    if (this.offline) throw lost();
    if (this.open.size === 2) throw new WireError("busy", "Two reads are open.");
    const { content, etag } = this;
    const size = content.length;
    const asked = request.ifRange && request.ifRange !== etag ? 0 : (request.offset ?? 0);
    const offset = Math.max(0, Math.min(size, asked < 0 ? size + asked : asked));
    const unchanged = request.ifNoneMatch === etag;
    const wanted = unchanged ? 0 : Math.min(size - offset, request.length ?? Infinity);
    const truncated = wanted > CAP;
    const ref = ++this.#refs;
    this.open.set(ref, undefined);
    const mime = "text/plain; charset=utf-8";
    onAnswer({ ref, path: "/f", kind: "text", mime, size, etag, offset, unchanged, truncated });
    this.#stream(ref, content.subarray(offset, offset + Math.min(wanted, CAP)), truncated);
  }

  subscribe(ref, listener) {
    this.open.set(ref, listener);
    return () => this.open.has(ref) && this.open.set(ref, undefined);
  }

  send({ ref }) {
    this.open.delete(ref);
  }

  async #stream(ref, bytes, truncated) {
    for (let at = 0; at < bytes.length && this.open.has(ref); at += CHUNK) {
      await turn();
      this.onChunk();
      if (!this.open.has(ref)) return;
      const chunk = bytes.subarray(at, at + CHUNK);
      this.sent += chunk.length;
      this.open.get(ref)?.data(chunk);
    }
    const listener = this.open.get(ref);
    this.open.delete(ref);
    listener?.message({ type: "eof", ref, bytes: bytes.length, truncated });
  }
}

/** Lines that hold their own numbers, with characters of several bytes. */
export function numberedLines(count) {
  return Array.from({ length: count }, (_, index) => `${index + 1} ${"é字".repeat(19)}\n`).join("");
}
