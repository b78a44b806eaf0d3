/** Describes the terminal's theme to the daemons. */

import type { ITheme } from "@xterm/xterm";
import { terminalProfile } from "../../client/terminal-profile";
import type { TerminalProfile } from "../../protocol/messages";
import { theme } from "./theme";

const COLOURS = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"] as const;

/** From now on, keeps the profile that the daemons are sent in step with the theme. */
export function publishProfile(): void {
  theme.subscribe((current) => (terminalProfile.value = profileOf(current)));
}

function profileOf(colours: ITheme): TerminalProfile {
  const palette = [
    ...COLOURS.map((name) => colours[name.toLowerCase() as Lowercase<typeof name>]),
    ...COLOURS.map((name) => colours[`bright${name}`]),
  ];
  return {
    foreground: inFull(colours.foreground),
    background: inFull(colours.background),
    cursor: inFull(colours.cursor),
    palette: palette.map(inFull) as TerminalProfile["palette"],
  };
}

/** The build shortens `#ffffff` in a style sheet to `#fff`, which the wire doesn't take. */
const inFull = (colour?: string): string | undefined =>
  colour?.replace(/^#(.)(.)(.)$/, "#$1$1$2$2$3$3");
