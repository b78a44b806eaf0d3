/** Writes HTTP/1.1 requests and reads responses (RFC 9112), one of each on a connection. */

import { type Bytes, fromLatin1 } from "../bytes";
import { type ByteReader, HttpError, cutShort } from "./reader";

/** Header fields in order. Names are in lower case, and values have a character for each byte. */
export type Fields = [name: string, value: string][];

/** A response's status line and header fields. */
export interface ResponseHead {
  status: number;
  statusText: string;
  headers: Fields;
}

/** What Chromium allows too. */
const MAX_HEAD_BYTES = 256 << 10;
const TOKEN = /^[!#$%&'*+.^_`|~\w-]+$/;
const FIELD_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;

/** The value of the first field with this name. */
export const fieldOf = (headers: Fields, name: string): string | undefined =>
  headers.find(([each]) => each === name)?.[1];

/** Whether a response has no body, whatever its fields say. */
export const lacksBody = (method: string, status: number): boolean =>
  method === "HEAD" || [204, 205, 304].includes(status);

/** Throws if any part could be read as the end of its line, and so as the start of another. */
export function encodeRequestHead(method: string, target: string, headers: Fields): Bytes {
  const valid =
    TOKEN.test(method) &&
    /^\/[\x21-\x7e]*$/.test(target) &&
    headers.every(([name, value]) => TOKEN.test(name) && FIELD_VALUE.test(value));
  if (!valid) throw new HttpError("The request is not valid HTTP.");
  // Some small servers know the names only as browsers spell them.
  const spelled = (name: string): string => name.replace(/\b[a-z]/g, (it) => it.toUpperCase());
  const lines = headers.map(([name, value]) => `${spelled(name)}: ${value}\r\n`);
  return fromLatin1(`${method} ${target} HTTP/1.1\r\n${lines.join("")}\r\n`);
}

/** Reads up to the body, past any interim response but 101. */
export async function readResponseHead(reader: ByteReader): Promise<ResponseHead> {
  const notHttp = new HttpError("What listens on this port does not answer in plain HTTP.");
  const first = await reader.peek();
  if (!first) throw new HttpError("The server closed the connection without an answer.");
  // A TLS server's refusal has no line end to wait for.
  if (first[0] !== "H".charCodeAt(0)) throw notHttp;

  let room = MAX_HEAD_BYTES;
  const nextLine = async (): Promise<string> => {
    const line = await reader.line(room);
    if (line === undefined) throw new HttpError("The server's headers are larger than 256 KiB.");
    room -= line.length + 2;
    return line;
  };
  for (;;) {
    const [, code, reason = ""] =
      /^HTTP\/1\.\d ([1-5]\d\d)(?: (.*))?$/.exec(await nextLine()) ?? [];
    if (!code) throw notHttp;
    const headers: Fields = [];
    for (let line; (line = await nextLine());) {
      const colon = line.indexOf(":");
      const [name, value] = [line.slice(0, colon).toLowerCase(), trimmed(line.slice(colon + 1))];
      // Browsers skip a malformed line too.
      if (colon > 0 && TOKEN.test(name) && FIELD_VALUE.test(value)) headers.push([name, value]);
    }
    const [status, statusText] = [Number(code), FIELD_VALUE.test(reason) ? reason : ""];
    if (status >= 200 || status === 101) return { status, statusText, headers };
  }
}

/** The body's bytes as they arrive. Throws if it is cut short. */
export async function* readBody(
  reader: ByteReader,
  method: string,
  { status, headers }: ResponseHead,
): AsyncGenerator<Bytes> {
  if (lacksBody(method, status)) return;
  const length = fieldOf(headers, "content-length");
  if (/\bchunked$/i.test(fieldOf(headers, "transfer-encoding") ?? "")) {
    const malformed = new HttpError("The server's answer has a malformed chunk.");
    for (;;) {
      const digits = /^([\da-f]{1,12})\s*(?:;|$)/i.exec((await reader.line(4096)) ?? "")?.[1];
      if (!digits) throw malformed;
      const size = parseInt(digits, 16);
      // Trailers may follow, which a page has no way to read.
      if (size === 0) return;
      yield* counted(reader, size);
      if ((await reader.line(2)) !== "") throw malformed;
    }
  } else if (length !== undefined) {
    if (!/^\d{1,15}$/.test(length))
      throw new HttpError("The server's Content-Length is no number.");
    yield* counted(reader, Number(length));
  } else {
    for (let bytes; (bytes = await reader.some());) yield bytes;
  }
}

async function* counted(reader: ByteReader, count: number): AsyncGenerator<Bytes> {
  while (count > 0) {
    const bytes = await reader.some(count);
    if (!bytes) throw cutShort();
    count -= bytes.length;
    yield bytes;
  }
}

/** `trim` would also take 0xA0, which can be the last byte of a UTF-8 character. */
export function trimmed(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && " \t".includes(text.charAt(start))) start++;
  while (start < end && " \t".includes(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}
