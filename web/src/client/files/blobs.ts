/** Reads into a blob, for content that is of use only when it is complete, such as a picture. */

import type { Bytes } from "../../protocol/bytes";
import type { Eof, FileHeader } from "../../protocol/messages";
import type { ReadQueue, ReadRequest, ReadSink } from "./reads";

/** Chunks are handed to the browser in parts of this size, which it may move to disk. */
const PART_BYTES = 4 << 20;

/** Collects the bytes of a read for a blob. */
export class BlobSink implements ReadSink {
  head?: FileHeader;
  #parts: Blob[] = [];
  #chunks: Bytes[] = [];
  #received = 0;

  constructor(private readonly onProgress?: (received: number, head: FileHeader) => void) {}

  start(head: FileHeader): void {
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

  /**
   * Only pictures and recordings keep their MIME type, so that a blob's URL can never open as a page
   * of the app.
   */
  blob(): Blob {
    const mime = this.head?.mime ?? "";
    const type = /^(?:image|video|audio)\/[\w.-]+$/.test(mime) ? mime : "application/octet-stream";
    return new Blob([...this.#parts, ...this.#chunks], { type });
  }
}

/** A finished read. */
export interface BlobRead {
  head: FileHeader;
  blob: Blob;
  eof: Eof;
}

/** Reads to the end. Rejects as `ReadQueue.read` does. */
export async function readBlob(
  reads: ReadQueue,
  request: ReadRequest,
  signal: AbortSignal,
  onProgress?: (received: number, head: FileHeader) => void,
): Promise<BlobRead> {
  const sink = new BlobSink(onProgress);
  const eof = await reads.read(request, sink, signal);
  if (!sink.head) throw new Error("The machine ended a read that it never began.");
  return { head: sink.head, blob: sink.blob(), eof };
}

/** A file's size, type and etag, without its content. */
export async function readHead(
  reads: ReadQueue,
  file: { path: string; gunzip?: boolean },
  signal: AbortSignal,
): Promise<FileHeader> {
  return (await readBlob(reads, { type: "read", ...file, raw: true, length: 0 }, signal)).head;
}

/** The charset that the daemon detected. */
export function charsetOf({ mime }: FileHeader): string {
  return /charset=([^;\s]+)/.exec(mime)?.[1] ?? "utf-8";
}

/** Decodes a finished read in the file's charset. */
export async function textOf({ head, blob }: BlobRead): Promise<string> {
  return new TextDecoder(charsetOf(head)).decode(await blob.arrayBuffer());
}
