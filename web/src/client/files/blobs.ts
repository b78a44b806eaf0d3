/** Reads that are only of use once they are complete. */

import type { Bytes } from "../../protocol/bytes";
import type { DiffRequest, Eof, FileHead, ReadRequest } from "./messages";
import type { Reads, Sink } from "./reads";

/** Chunks are handed to the browser in parts of this size, which it may move to disk. */
const PART_BYTES = 4 << 20;

export class BlobSink implements Sink {
  head?: FileHead;
  #parts: Blob[] = [];
  #chunks: Bytes[] = [];
  #received = 0;

  constructor(private readonly onProgress?: (received: number, head: FileHead) => void) {}

  start(head: FileHead): void {
    this.head = head;
    this.#parts = [];
    this.#chunks = [];
    this.#received = 0;
    this.onProgress?.(0, head);
  }

  data(bytes: Bytes): void {
    this.#received += bytes.length;
    this.#chunks.push(bytes);
    if (this.#received >= (this.#parts.length + 1) * PART_BYTES) {
      this.#parts.push(new Blob(this.#chunks.splice(0)));
    }
    if (this.head) this.onProgress?.(this.#received, this.head);
  }

  /** Only pictures keep their type, so that no URL of a blob can ever be a page. */
  blob(): Blob {
    const mime = this.head?.mime ?? "";
    const type = /^image\/[\w.-]+$/.test(mime) ? mime : "application/octet-stream";
    return new Blob([...this.#parts, ...this.#chunks], { type });
  }
}

export interface Whole {
  head: FileHead;
  blob: Blob;
  eof: Eof;
}

export async function readWhole(
  reads: Reads,
  request: ReadRequest | DiffRequest,
  signal: AbortSignal,
  onProgress?: (received: number, head: FileHead) => void,
): Promise<Whole> {
  const sink = new BlobSink(onProgress);
  const eof = await reads.read(request, sink, signal);
  if (!sink.head) throw new Error("The machine ended a read that it never began.");
  return { head: sink.head, blob: sink.blob(), eof };
}

export async function readHead(reads: Reads, path: string, signal: AbortSignal): Promise<FileHead> {
  return (await readWhole(reads, { type: "read", path, raw: true, length: 0 }, signal)).head;
}

export function charsetOf({ mime }: FileHead): string {
  return /charset=([^;\s]+)/.exec(mime)?.[1] ?? "utf-8";
}

export async function textOf({ head, blob }: Whole): Promise<string> {
  return new TextDecoder(charsetOf(head)).decode(await blob.arrayBuffer());
}
