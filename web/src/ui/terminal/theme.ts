/** The terminal's colours, from the design tokens. */

import { signal } from "@preact/signals";
import type { ITheme } from "@xterm/xterm";

const dark = matchMedia("(prefers-color-scheme: dark)");

/** Follows the system's light or dark scheme. */
export const theme = signal(readTheme());
dark.addEventListener("change", () => (theme.value = readTheme()));

function readTheme(): ITheme {
  const style = getComputedStyle(document.documentElement);
  const token = (name: string): string => style.getPropertyValue(`--${name}`).trim();
  const hues = ["Red", "Green", "Yellow", "Blue", "Magenta", "Cyan"].flatMap((hue) => {
    const name = hue.toLowerCase();
    const colour = token(`terminal-${name}`) || token(name);
    return [name, `bright${hue}`].map((key) => [key, colour] as const);
  });
  return {
    ...Object.fromEntries(hues),
    background: token("surface"),
    foreground: token("text"),
    cursor: token("accent-fill"),
    cursorAccent: token("on-accent"),
    selectionBackground: token("selection"),
    selectionInactiveBackground: token("selection"),
    black: dark.matches ? token("border") : token("text"),
    brightBlack: token("muted"),
    white: dark.matches ? token("text") : token("border"),
    brightWhite: "#ffffff",
  };
}
