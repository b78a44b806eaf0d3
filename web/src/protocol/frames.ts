/** The binary frames that carry a stream's bytes: output, input and chunks of files. */

import type { Bytes } from "./bytes";
import { Disconnected } from "./errors";
import { FRAME_HEADER } from "./generated/constants";

/** One frame. `type` is one of `FRAME_TYPES`, and `ref` names the stream. */
export interface Frame {
  type: number;
  ref: number;
  payload: Bytes;
}

/** Writes the type as one byte and the ref as four, big-endian, and then the payload. */
export function encodeFrame({ type, ref, payload }: Frame): Bytes {
  const bytes = new Uint8Array(FRAME_HEADER + payload.length);
  bytes[0] = type;
  new DataView(bytes.buffer).setUint32(1, ref);
  bytes.set(payload, FRAME_HEADER);
  return bytes;
}

/** The payload is a view of `bytes`. Throws `Disconnected` if the header is cut short. */
export function decodeFrame(bytes: Bytes): Frame {
  if (bytes.length < FRAME_HEADER) throw new Disconnected("garbled", "a frame without a header");
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  return { type: view.getUint8(0), ref: view.getUint32(1), payload: bytes.subarray(FRAME_HEADER) };
}
