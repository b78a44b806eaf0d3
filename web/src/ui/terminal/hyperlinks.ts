/**
 * Reads the target of an OSC 8 hyperlink from a cell.
 *
 * The public API of xterm.js gives the target only to a mouse that hovers, and a finger doesn't
 * hover. So this module, and no other in the app, uses its private members.
 * tests/unit/terminal/hyperlinks.test.js fails if an update of xterm.js changes them.
 */

import type { IBufferCell, Terminal } from "@xterm/xterm";
import type { Cell } from "./cells";

interface PrivateTerminal {
  _core: { _oscLinkService: { getLinkData(id: number): { uri: string } | undefined } };
}

interface PrivateCell extends IBufferCell {
  hasExtendedAttrs(): number;
  extended: { urlId: number };
}

/** The address that the cell links to, if it is part of a link. */
export function hyperlinkAt(terminal: Terminal, { col, row }: Cell): string | undefined {
  const cell = terminal.buffer.active.getLine(row)?.getCell(col) as PrivateCell | undefined;
  const id = cell?.hasExtendedAttrs() ? cell.extended.urlId : 0;
  const links = (terminal as unknown as PrivateTerminal)._core._oscLinkService;
  return id ? links.getLinkData(id)?.uri : undefined;
}
