/** Makes the xterm.js terminals that draw a session, with the user's font and theme. */

import { untracked } from "@preact/signals";
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { screenReader, textSize, touchFirst } from "../../platform/storage/preferences";
import { MAX_HISTORY_LINES } from "../../protocol/generated/limits";
import type { Size } from "../../protocol/messages";
import { fontFamily } from "./grid";
import { theme } from "./theme";
import { useHolderWidths } from "./widths";
import "./terminal.css";

/** As much as an older holder can send. xterm.js allocates only the lines that are used. */
const SCROLLBACK = MAX_HISTORY_LINES;

/** Opens a terminal in `parent`. It stays hidden until `setShown`. */
export function openTerminal(parent: HTMLElement, size?: Size): Terminal {
  const terminal = new Terminal({
    ...untracked(currentOptions),
    ...size,
    allowProposedApi: true,
    scrollback: SCROLLBACK,
    // Programs choose colours for a dark background.
    minimumContrastRatio: 4.5,
    cursorInactiveStyle: touchFirst ? "block" : "outline",
    showCursorImmediately: true,
    macOptionClickForcesSelection: true,
    scrollbar: { width: touchFirst ? 4 : 8 },
    vtExtensions: { colorSchemeQuery: false },
  });
  useHolderWidths(terminal);
  terminal.open(parent);
  setShown(terminal, false);
  if (touchFirst) terminal.textarea?.setAttribute("inputmode", "none");
  return terminal;
}

export function setShown(terminal: Terminal, shown: boolean): void {
  terminal.element?.classList.toggle("waiting", !shown);
}

/** The options that follow the user's preferences. It reads their signals. */
export function currentOptions(): Terminal["options"] {
  return {
    theme: theme.value,
    fontFamily: fontFamily.value,
    fontSize: textSize.value,
    screenReaderMode: screenReader.value,
  };
}
