/** Gets a smaller copy of a camera's photo from a worker, whose code is loaded only for a photo. */

import { withTimeout } from "../timeout";

/** A file of this size takes a few seconds on a slow link, and is left as it is. */
const SMALL_BYTES = 500_000;
/** For a worker that never loads, or that the system ends for want of memory. */
const TIMEOUT_MS = 30_000;

/** One photo at a time, in all sessions: 48 megapixels take 200 MB once they are decoded. */
let last: Promise<unknown> = Promise.resolve();

/** Whether `file` is large, and in a format that cameras write. Some systems give HEIC no type. */
export const mayBePhoto = ({ name, type, size }: File): boolean =>
  size > SMALL_BYTES && (/^image\/(jpeg|hei[cf])$/.test(type) || /\.(jpe?g|hei[cf])$/i.test(name));

/** Gives the copy, or undefined if the file is to go as it is. It never rejects. */
export function shrink(photo: File, signal: AbortSignal): Promise<File | undefined> {
  const name = `${photo.name.replace(/\.[^.]*$/, "") || "photo"}-small.jpg`;
  const copy = last
    .then(() => inWorker(photo, signal))
    .then((blob) => blob && new File([blob], name, { type: blob.type }))
    .catch(() => undefined);
  return (last = copy);
}

async function inWorker(photo: File, signal: AbortSignal): Promise<Blob | undefined> {
  signal.throwIfAborted();
  const worker = new Worker(new URL("./photo-worker.ts", import.meta.url), { type: "module" });
  const answer = new Promise<Blob | undefined>((resolve, reject) => {
    worker.onmessage = ({ data }: MessageEvent<Blob | undefined>) => resolve(data);
    worker.onerror = reject;
    signal.addEventListener("abort", reject);
    worker.postMessage(photo);
  });
  // Ending the worker frees its memory at once.
  const late = (): Error => new Error("The photo's worker has not answered.");
  return withTimeout(TIMEOUT_MS, answer, late).finally(() => worker.terminate());
}
