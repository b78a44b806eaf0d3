import { Terminal } from "@xterm/headless";
import { expect, test } from "vitest";
import { asksForPassword, endsInPrompt } from "../../../src/model/draft/password";

/** GnuPG's dialog where its field is too long for the screen, which misplaces the cursor. */
const PINENTRY = `│ Passphrase: ${"_".repeat(38)}\r\n│  <OK>  <Cancel> │\r\n└─────┘\x1b[1;8H`;

test.each([
  [`Enter passphrase for "/home/ada/.ssh/a/long/way/to/the/key": `, true, true],
  [PINENTRY, true, true],
  ["Commit to main? [y/N] ", false, true],
  ["Running the tests:\r\n", false, false],
  ["Passphrase: \r\nSigned.\r\n", false, false],
])("%j asks for a password: %s, and for anything: %s", async (output, isSecret, asks) => {
  const terminal = new Terminal({ cols: 48, allowProposedApi: true });
  await new Promise((written) => terminal.write(output, written));
  const { active } = terminal.buffer;
  const rows = Array.from(active, (_, row) => active.getLine(row).translateToString(true));
  const shown = rows.filter(Boolean);
  expect([asksForPassword(terminal), endsInPrompt(shown)]).toEqual([isSecret, asks]);
});
