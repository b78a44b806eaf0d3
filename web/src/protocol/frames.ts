/** Binary frames: a type, a ref and a payload. */

import type { Bytes } from "./bytes";
import { Disconnected } from "./errors";

export const OUTPUT = 0x00;
export const INPUT = 0x01;
export const FILE_CHUNK = 0x02;

const HEADER = 5;

export interface Frame {
  type: number;
  ref: number;
  payload: Bytes;
}

export function encodeFrame({ type, ref, payload }: Frame): Bytes {
  const bytes = new Uint8Array(HEADER + payload.length);
  bytes[0] = type;
  new DataView(bytes.buffer).setUint32(1, ref);
  bytes.set(payload, HEADER);
  return bytes;
}

export function decodeFrame(bytes: Bytes): Frame {
  if (bytes.length < HEADER) throw new Disconnected("garbled", "a frame without a header");
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  return { type: view.getUint8(0), ref: view.getUint32(1), payload: bytes.subarray(HEADER) };
}
