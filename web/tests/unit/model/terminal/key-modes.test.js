import { expect, test } from "vitest";
import { Screen } from "../../../../src/model/terminal/screen";
import { newTerminal } from "./text.js";

const flags = (value) => `\x1b]7755;keyboard=${value}\x1b\\`;

test.each([
  ["no mode", "", "\x1b\r"],
  ["kitty flags", flags(1), "\x1b[13;2u"],
  ["kitty flags, on another screen", `${flags(5)}\x1b[?1049h`, "\x1b[13;2u"],
  ["kitty flags that were taken back", flags(1) + flags(0), "\x1b\r"],
  ["modifyOtherKeys", "\x1b[>4;2m", "\x1b[27;2;13~"],
  ["modifyOtherKeys that was turned off", "\x1b[>4;2m\x1b[>4m", "\x1b\r"],
  ["modifyOtherKeys that was disabled", "\x1b[>4;2m\x1b[>4n", "\x1b\r"],
  ["both", `\x1b[>4;2m${flags(1)}`, "\x1b[13;2u"],
  ["both, before a reset", `\x1b[>4;2m${flags(1)}\x1bc`, "\x1b\r"],
])("Shift+Enter with %s", async (_, output, sent) => {
  const screen = new Screen(newTerminal(), {});
  await screen.write(output);
  expect(screen.keys.enter({ shiftKey: true })).toBe(sent);
  expect(screen.keys.enter({})).toBeUndefined();
});
