// Pins the private members of xterm.js that `hyperlinkAt` reads, in the package that the app ships.

import xterm from "@xterm/xterm";
import { expect, test } from "vitest";
import { hyperlinkAt } from "../../../src/ui/terminal/hyperlinks";

const link = (url, label) => `\x1b]8;;${url}\x1b\\${label}\x1b]8;;\x1b\\`;

test("each cell of an OSC 8 link gives its address, and no other cell does", async () => {
  const terminal = new xterm.Terminal({ cols: 4, rows: 2 });
  // A curly underline is stored with links, among a cell's extended attributes.
  const output = `a${link("file:///one", "b")}\x1b[4:3mc\x1b[m${link("https://two.example/", "de")}`;
  await new Promise((parsed) => terminal.write(output, parsed));
  const addresses = (row) => [0, 1, 2, 3].map((col) => hyperlinkAt(terminal, { col, row }));
  expect(addresses(0)).toEqual([undefined, "file:///one", undefined, "https://two.example/"]);
  expect(addresses(1)).toEqual(["https://two.example/", undefined, undefined, undefined]);
});
