/** Makes the smaller copy of one photo, apart from the page so that typing goes on meanwhile. */

import { isHeif, sizeOfCopy, sizeOfJpeg } from "./sizes";

/** A JPEG's size follows its metadata, in which a phone may put a whole depth map. */
const HEAD_BYTES = 4 << 20;
/** The first quality that brings the copy within `AIM_BYTES` is taken, or else the last. */
const QUALITIES = [0.82, 0.72, 0.6];
/** About 3 s on a mobile uplink. */
const AIM_BYTES = 500_000;
/** A copy that saves less than a fifth isn't worth its lost detail. */
const MOST_SHARE = 0.8;

async function copyOf(photo: Blob): Promise<Blob | undefined> {
  const head = new DataView(await photo.slice(0, HEAD_BYTES).arrayBuffer());
  const declared = sizeOfJpeg(head);
  if (!(declared ? sizeOfCopy(declared) : isHeif(head))) return undefined;
  const canvas = await drawSmaller(photo);
  const copy = canvas && (await encode(canvas));
  return copy && copy.size <= photo.size * MOST_SHARE ? copy : undefined;
}

/** The browser turns the pixels as EXIF says. No metadata reaches the canvas, so no location does. */
async function drawSmaller(photo: Blob): Promise<OffscreenCanvas | undefined> {
  const bitmap = await createImageBitmap(photo);
  const size = sizeOfCopy(bitmap);
  if (!size) return undefined;
  const canvas = new OffscreenCanvas(size.width, size.height);
  // This keeps the canvas off the GPU, whose textures may be smaller than the photo.
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context) return undefined;
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, size.width, size.height);
  bitmap.close();
  // A photo is opaque. A browser that is short of memory draws nothing, and one that resists
  // fingerprinting may give noise, and neither says so.
  const { data } = context.getImageData(size.width >> 1, size.height >> 1, 4, 4);
  return data.every((value, index) => index % 4 < 3 || value > 250) ? canvas : undefined;
}

async function encode(canvas: OffscreenCanvas): Promise<Blob | undefined> {
  let copy;
  for (const quality of QUALITIES) {
    copy = await canvas.convertToBlob({ type: "image/jpeg", quality });
    if (copy.size <= AIM_BYTES) break;
  }
  return copy;
}

addEventListener("message", ({ data }: MessageEvent<Blob>) => {
  void copyOf(data)
    .catch(() => undefined)
    .then((copy) => postMessage(copy));
});
