/** The client's side of WebSocket framing (RFC 6455), without extensions. */

import { type Bytes, concat, toBase64, utf8 } from "../bytes";
import { type ByteReader, HttpError } from "./reader";

/** The kinds of frame. */
export const OPCODES = { continuation: 0, text: 1, binary: 2, close: 8, ping: 9, pong: 10 };

/** A whole message, or a control frame. */
export interface SocketMessage {
  opcode: number;
  payload: Bytes;
}

/** A message is held whole before the page gets it. */
export const MAX_MESSAGE_BYTES = 16 << 20;
const MAX_FRAGMENTS = 1 << 16;

/** The `Sec-WebSocket-Accept` with which a server must answer this key. */
export async function acceptFor(key: string): Promise<string> {
  const text = utf8(`${key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`);
  return toBase64(new Uint8Array(await crypto.subtle.digest("SHA-1", text)));
}

/** One final frame, masked as a client's must be. */
export function encodeSocketFrame({ opcode, payload }: SocketMessage): Bytes {
  const { length } = payload;
  const bigEndian = [24, 16, 8, 0].map((shift) => (length >>> shift) & 0xff);
  const size =
    length < 126
      ? [0x80 | length]
      : length < 1 << 16
        ? [0x80 | 126, ...bigEndian.slice(2)]
        : [0x80 | 127, 0, 0, 0, 0, ...bigEndian];
  const mask = crypto.getRandomValues(new Uint8Array(4));
  const masked = payload.map((byte, index) => byte ^ (mask[index & 3] ?? 0));
  return concat([[0x80 | opcode], size, mask, masked]);
}

/** The server's messages, each joined from its fragments, until the connection ends between two. */
export async function* readSocketMessages(reader: ByteReader): AsyncGenerator<SocketMessage> {
  let begun: { opcode: number; parts: Bytes[]; length: number } | undefined;
  while (await reader.peek()) {
    const [first = 0, second = 0] = await reader.exactly(2);
    const [final, opcode] = [first >= 0x80, first & 0x7f];
    const isControl = opcode >= OPCODES.close;
    const valid =
      second < 0x80 &&
      Object.values(OPCODES).includes(opcode) &&
      (isControl ? final && second < 126 : (opcode === OPCODES.continuation) === !!begun);
    if (!valid) throw new HttpError("The server sent a malformed WebSocket frame.");

    const sizeBytes = second < 126 ? [second] : [...(await reader.exactly(second > 126 ? 8 : 2))];
    const size = sizeBytes.reduce((total, byte) => total * 256 + byte, 0);
    if (isControl) {
      yield { opcode, payload: await reader.exactly(size) };
      continue;
    }
    begun ??= { opcode, parts: [], length: 0 };
    if ((begun.length += size) > MAX_MESSAGE_BYTES || begun.parts.length >= MAX_FRAGMENTS) {
      throw new HttpError(`A WebSocket message may hold at most ${MAX_MESSAGE_BYTES >> 20} MiB.`);
    }
    begun.parts.push(await reader.exactly(size));
    if (!final) continue;
    yield { opcode: begun.opcode, payload: concat(begun.parts) };
    begun = undefined;
  }
}
