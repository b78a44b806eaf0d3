/** Draws a QR code. */

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { encode } from "uqr";

/** A code with more modules across than this takes all the width that there is. */
const DENSE_MODULES = 70;
/** With more modules across than this, the app's own scanner misses a code that it sees at a slant. */
const FINE_MODULES = 100;

/** The code of `text`, with the quiet zone that scanners need. */
export function QrCode({ text }: { text: string }): JSX.Element {
  const { path, size } = useMemo(() => {
    const { data, size } = encode(text, { border: 4 });
    const squares = data.flatMap((row, y) =>
      row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")),
    );
    return { path: squares.join(""), size };
  }, [text]);
  return (
    <>
      <div class={size > DENSE_MODULES ? "qr dense" : "qr"}>
        <svg viewBox={`0 0 ${size} ${size}`} role="img" aria-label="Pairing code">
          <path d={path} fill="#000" shape-rendering="crispEdges" />
        </svg>
      </div>
      {size > FINE_MODULES && (
        <p class="muted small">Hold the camera close, and square to the code.</p>
      )}
    </>
  );
}
