/**
 * Reads a pairing link's QR code with the camera. The app needs a scanner of its own because on
 * iOS the system's camera opens links in Safari, and never in an installed app.
 */

// jsqr is no longer developed, but the package qr misses tilted codes, and zxing-wasm is 13 times
// the size and misses codes in terminals that leave wide gaps between lines.
import jsQR from "jsqr";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

const SCAN_INTERVAL_MS = 150;
/**
 * Frames are scaled down to these in turn. The first is quick, and enough for one machine's code
 * that fills a third of the picture. The second resolves the fine code of many machines.
 */
const LONGEST_SIDES = { coarse: 800, fine: 1920 };

/** Shows the camera's picture, and calls `onCode` with the text of the first code in it. */
export function Scanner({ onCode }: { onCode: (text: string) => void }): JSX.Element {
  const video = useRef<HTMLVideoElement>(null);
  const [problem, setProblem] = useState<string>();

  useEffect(() => {
    const closed = new AbortController();
    if (video.current) {
      scan(video.current, closed.signal).then(
        (code) => code && onCode(code),
        (error: Error) =>
          setProblem(
            error.name === "NotAllowedError"
              ? "The camera is not allowed for this site. Allow it, or paste the link instead."
              : "No camera could be started. Paste the link instead.",
          ),
      );
    }
    return () => closed.abort();
  }, []);

  if (problem) {
    return (
      <p class="empty" role="alert">
        {problem}
      </p>
    );
  }
  return (
    <div class="viewfinder">
      <video ref={video} aria-label="Camera" autoplay muted playsInline />
    </div>
  );
}

/** Runs until it sees a code or is `closed`. Rejects if the camera can't be started. */
async function scan(video: HTMLVideoElement, closed: AbortSignal): Promise<string | undefined> {
  const camera = await navigator.mediaDevices.getUserMedia({
    video: { facingMode: "environment", width: { ideal: LONGEST_SIDES.fine } },
  });
  video.srcObject = camera;
  try {
    for (let fine = false; !closed.aborted; fine = !fine) {
      const code = decode(video, fine ? LONGEST_SIDES.fine : LONGEST_SIDES.coarse);
      if (code) return code;
      await new Promise((resolve) => setTimeout(resolve, SCAN_INTERVAL_MS));
    }
    return undefined;
  } finally {
    for (const track of camera.getTracks()) track.stop();
  }
}

function decode(video: HTMLVideoElement, longestSide: number): string | undefined {
  if (video.readyState < video.HAVE_CURRENT_DATA || video.videoWidth === 0) return undefined;
  const scale = Math.min(1, longestSide / Math.max(video.videoWidth, video.videoHeight));
  const width = Math.round(video.videoWidth * scale);
  const height = Math.round(video.videoHeight * scale);
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context?.drawImage(video, 0, 0, width, height);
  const picture = context?.getImageData(0, 0, width, height);
  return picture && jsQR(picture.data, width, height)?.data;
}
