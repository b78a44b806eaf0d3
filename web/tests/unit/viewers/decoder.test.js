import fc from "fast-check";
import { expect, test } from "vitest";
import { TextBuffer } from "../../../src/ui/viewers/text/buffer";
import { ChunkDecoder } from "../../../src/ui/viewers/text/decoder";

const seeded = { seed: 5, numRuns: 300 };
const ENCODINGS = {
  "utf-8": (text) => Buffer.from(text),
  "utf-16le": (text) => Buffer.from(text, "utf16le"),
  "utf-16be": (text) => Buffer.from(text, "utf16le").swap16(),
};
/** What is in the file, and what it reads as. */
const UNITS = [
  ...["a", "é", "字", "😀", "\u0a0a", "\n"].map((same) => [same, same]),
  ["\r\n", "\n"],
  ["\rb", "\rb"],
  ["\x1b[4:3m", ""],
  ["\x1b[1;31m", ""],
  ["\x1b[2K", ""],
  ["\x1b(B", ""],
  ["\x1b]8;;file:///a\x1b\\", ""],
];
const files = fc.record({
  charset: fc.constantFrom(...Object.keys(ENCODINGS)),
  bom: fc.boolean(),
  units: fc.array(fc.constantFrom(...UNITS), { maxLength: 60 }),
});
const encode = ({ charset, bom, units }) =>
  new Uint8Array(ENCODINGS[charset]((bom ? "\ufeff" : "") + units.map(([raw]) => raw).join("")));
const textOf = (pieces) => pieces.map(({ text }) => text).join("");

function decode(charset, bytes, chunkSize, offset = 0, boundary = "chunk") {
  const decoder = new ChunkDecoder({ charset }, offset, boundary);
  const pieces = [];
  for (let at = offset; at < bytes.length; at += chunkSize) {
    pieces.push(decoder.push(bytes.subarray(at, at + chunkSize)));
  }
  return [...pieces, decoder.push(new Uint8Array(), true)];
}

test("text is the same wherever its chunks end, and can be read again from any piece", () => {
  fc.assert(
    fc.property(files, fc.integer({ min: 1, max: 20 }), (file, chunkSize) => {
      const bytes = encode(file);
      const pieces = decode(file.charset, bytes, chunkSize);
      expect(textOf(pieces)).toBe(file.units.map(([, read]) => read).join(""));
      pieces.forEach(({ offset }, index) => {
        expect(textOf(decode(file.charset, bytes, 999, offset))).toBe(textOf(pieces.slice(index)));
      });
    }),
    seeded,
  );
});

test("a read from any offset starts on a whole character", () => {
  fc.assert(
    fc.property(files, fc.nat(), (file, at) => {
      const bytes = encode(file);
      const pieces = decode(file.charset, bytes, 999, at % (bytes.length + 1), "unknown");
      expect(textOf(pieces)).not.toContain("\ufffd");
    }),
    seeded,
  );
});

test.each([
  ["windows-1252", [0x63, 0x61, 0x66, 0xe9], "café"],
  ["shift_jis", [0x93, 0xfa, 0x96, 0x7b, 0x0a, 0x8c, 0xea], "日本\n語"],
])("%s is read a byte at a time", (charset, bytes, text) => {
  expect(textOf(decode(charset, Uint8Array.from(bytes), 1))).toBe(text);
});

test("a colour lasts from one piece into the next", () => {
  const buffer = new TextBuffer(1000);
  const bytes = Buffer.from("a\x1b[31mbcdefghi\x1b[0mj");
  for (const piece of decode("utf-8", bytes, 10)) buffer.append(piece);
  const red = buffer.colours(0, 99).filter(({ style }) => style === "color:var(--red)");
  expect(red.map(({ from, to }) => buffer.toString().slice(from, to))).toEqual(["bcde", "fghi"]);
});

test.each([
  ["a\x1b[38:5:1mb\nsecond\n", "ab\nsecond\n"],
  ["a\x1b[\nsecond\n", "a\x1b[\nsecond\n"],
  ["a\x1b]unended\nsecond\n", "a\x1b]unended\nsecond\n"],
])("no text is lost after the odd escape sequence in %j", (raw, text) => {
  expect(textOf(decode("utf-8", Buffer.from(raw), 99))).toBe(text);
});

test("any bytes read as TextDecoder reads them, and invalid ones are reported", () => {
  const parts = fc.constantFrom(
    [0x61],
    [0xff],
    [0xc3, 0xa9],
    [0xe5, 0xad, 0x97],
    [0xef, 0xbf, 0xbd],
  );
  fc.assert(
    fc.property(fc.array(parts), fc.integer({ min: 1, max: 9 }), (parts, chunkSize) => {
      const bytes = Uint8Array.from(parts.flat());
      const pieces = decode("utf-8", bytes, chunkSize);
      expect(textOf(pieces)).toBe(new TextDecoder().decode(bytes));
      expect(pieces.some(({ hasInvalid }) => hasInvalid)).toBe(bytes.includes(0xff));
    }),
    seeded,
  );
});
