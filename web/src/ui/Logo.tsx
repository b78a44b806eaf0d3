/** The app's logo: a door with its transom lit. */

import type { JSX } from "preact";

/** Draws the logo, `size` pixels wide. */
export function Logo({ size }: { size: number }): JSX.Element {
  return <img src="icons/icon.svg" alt="" width={size} height={size} />;
}
