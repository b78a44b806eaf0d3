// Random terminal output, made of everything that the emulator knows and some that it doesn't.

import fc from "fast-check";

const oneOf = (...values) => fc.constantFrom(...values);
const joined = (...parts) =>
  fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((all) => all.join(""));
const number = oneOf("", "0", "1", "2", "3", "4", "5", "7", "11", "500");
const letter = (letters) => oneOf(...letters);
const mode = (...numbers) => joined("\x1b[", oneOf(...numbers), letter("hl"));
const text = (unit) => fc.string({ unit, minLength: 1, maxLength: 14 });
const sgr = (...codes) =>
  joined(
    "\x1b[",
    fc.array(oneOf(...codes), { maxLength: 3 }).map((all) => all.join(";")),
    "m",
  );

/** What xterm.js is given unchanged, or with the same meaning. */
const common = [
  [8, text(letter("abq x"))],
  [5, oneOf("\r", "\n", "\r\n", "\r\n", "\b", "\t", "\x0b")],
  [3, joined("\x1b[", number, letter("ABCDEFG`adeIZ@PX"))],
  [2, joined("\x1b[", number, ";", number, letter("HHfr"))],
  [
    2,
    sgr(0, 1, 2, 3, 4, 5, 7, 8, 9, 21, 22, 23, 24, 25, 27, 28, 29, 31, 39, 42, 49, 53, 55, 93, 104),
  ],
  [
    1,
    sgr("38;5;3", "48;5;200", "38;2;1;2;3", "48:2::4:5:6", "4:3", "4:0", "58;5;9", "58:2::7:8:9"),
  ],
  [1, oneOf("\x1bD", "\x1bE", "\x1bM", "\x1bH", "\x1b[g", "\x1b[3g", "\x1b=", "\x1b>", "\x1b[4 q")],
  [1, oneOf("\x1b(0", "\x1b(B", "\x1b)0", "\x0e", "\x0f", "\x1b]2;title\x07")],
  [
    1,
    mode(4, 20, "?1", "?7", "?25", "?9", "?1000", "?1002;1006", "?1016", "?1004", "?2004", "?2026"),
  ],
  [1, joined("\x1b]8;", oneOf(";", ";", ";file:///a", "id=1;https://example.com/b;c"), "\x1b\\")],
  [2, joined("\x1b[C\x1b[", oneOf("J", "2J", "3J", "K", "1K", "2K", "?K", "S", "2T"))],
  [1, joined("\r\x1b[", number, letter("LM"))],
];

/** What the holder corrects, spells out or drops. */
const awkward = [
  [
    6,
    text(
      letter(["a", "漢", "😀", "\u0301", "\ufe0f", "\u200d", "é", "\u00ad", "\u0085", "\ufeff"]),
    ),
  ],
  [3, joined("\x1b[", oneOf("", "1", "2", "3"), letter("JKLMSTb"))],
  [3, oneOf("\x1b7", "\x1b8", "\x1b[s", "\x1b[u")],
  [3, mode("?6", "?7", "?47", "?1047", "?1048", "?1049", "?1049", "?45", "?69", "?3", "?2048")],
  [
    1,
    oneOf("\x1b[!p", "\x1bc", "\x1b#8", "\x1b[22t", "\x1b[23t", "\x1b[ q", '\x1b[1"q', "\x1b[2 @"),
  ],
  [1, sgr(59, 6, 221, "38:2:1:2:3", "38;5", "48;2;300;0;0", "4:9")],
  [1, oneOf("\x1b[6n", "\x1b[c", "\x1b[>q", "\x1b[?1$p", "\x1bP$qm\x1b\\", "\x1b]11;?\x07")],
  [1, fc.uint8Array({ maxLength: 6 })],
  [1, oneOf("\x1b", "\x1b[", "\x1b[3", "\x1b]", "\x18")],
];

function steps(kinds) {
  const piece = fc.oneof(...kinds.map(([weight, arbitrary]) => ({ weight, arbitrary })));
  const step = fc.array(piece, { maxLength: 25, size: "max" });
  return fc.array(step, { minLength: 1, maxLength: 6 });
}

export const sizes = fc.record({
  cols: fc.integer({ min: 2, max: 18 }),
  rows: fc.integer({ min: 2, max: 6 }),
});
/** Lines of text, and then a prompt. */
export const shellOutput = fc
  .array(fc.string({ unit: letter("abc 漢"), maxLength: 40, size: "max" }), { maxLength: 9 })
  .map((lines) => [...lines, "$"].join("\r\n"));
export const commonSteps = steps(common);
export const anySteps = steps([...common, ...awkward]);
export const toBytes = (pieces) => Buffer.concat(pieces.map((piece) => Buffer.from(piece)));
