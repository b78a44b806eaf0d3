/** How large a picture is, and how large its copy should be. */

/** A picture's size in pixels. */
export interface Pixels {
  width: number;
  height: number;
}

/** Claude refuses more in a request with many pictures, and Codex scales down to 2,048. */
const LONG_EDGE = 2000;
/** Some phones save screenshots as JPEG. Those are narrower than this, however far they scroll. */
const LEAST_SHORT_EDGE = 1500;
/** Decoding takes 4 bytes a pixel, and much more than this could cost a phone the page. */
const MOST_PIXELS = 70e6;

/** The size of a photo's copy, or undefined if the picture is to stay as it is. */
export function sizeOfCopy({ width, height }: Pixels): Pixels | undefined {
  const scale = LONG_EDGE / Math.max(width, height);
  if (scale >= 1 || Math.min(width, height) < LEAST_SHORT_EDGE) return undefined;
  if (width * height > MOST_PIXELS) return undefined;
  return { width: Math.round(width * scale), height: Math.round(height * scale) };
}

/** The markers that begin a frame in the baseline, extended and progressive modes. */
const FRAME_MARKERS = [0xffc0, 0xffc1, 0xffc2];
const [START_MARKER, PADDING] = [0xffd8, 0xffff];

/** The size that a JPEG declares, before any rotation. Undefined if `head` doesn't give one. */
export function sizeOfJpeg(head: DataView): Pixels | undefined {
  if (head.byteLength < 2 || head.getUint16(0) !== START_MARKER) return undefined;
  // Segments are stepped over whole, since EXIF holds a thumbnail with a frame of its own.
  for (let at = 2; at + 9 <= head.byteLength && head.getUint8(at) === 0xff;) {
    const marker = head.getUint16(at);
    if (FRAME_MARKERS.includes(marker)) {
      return { height: head.getUint16(at + 5), width: head.getUint16(at + 7) };
    }
    at += marker === PADDING ? 1 : 2 + head.getUint16(at + 2);
  }
  return undefined;
}

/** Whether `head` begins a still picture in HEIF, which only Safari can decode. */
export const isHeif = (head: DataView): boolean =>
  /^ftyp(hei[cx]|mif1)/.test(new TextDecoder().decode(head.buffer.slice(4, 12)));
