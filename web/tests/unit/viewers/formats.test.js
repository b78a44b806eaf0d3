import fc from "fast-check";
import { expect, test } from "vitest";
import { formatSize, printable } from "../../../src/model/paths/names";
import { parseDiff } from "../../../src/ui/viewers/diff/parse";

const seeded = { seed: 5, numRuns: 100 };

test("a diff's rows carry their line numbers and the words that changed", () => {
  const diff = `diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -7,3 +9,3 @@ fn main\n keep\r
-let total = 1;\n+let totals = 1;\n--- a comment\n\\ No newline at end of file\n`;
  expect(parseDiff(diff)).toEqual([
    { kind: "note", text: "⋯ fn main" },
    { kind: "context", text: "keep", line: 9 },
    { kind: "removed", text: "let total = 1;", line: 8, changed: [4, 9] },
    { kind: "added", text: "let totals = 1;", line: 10, changed: [4, 10] },
    { kind: "removed", text: "-- a comment", line: 9 },
    { kind: "note", text: "No newline at the end of the file" },
  ]);
});

test.each([
  ["call the cat", "call the cat now", "", " now"],
  ["call(a)", "call(a, b)", "", ", b"],
  ["x = value;", "x = !value;", "", "!"],
  ["x = value;", "x = myvalue;", "value", "myvalue"],
  ["say 😀", "say 😁", "😀", "😁"],
])("from %j to %j, only %j and %j are marked", (before, after, ...marked) => {
  const rows = parseDiff(`@@ -1 +1 @@\n-${before}\n+${after}\n`);
  expect(rows.map(({ text, changed }) => text.slice(...changed))).toEqual(marked);
});

test("both sides of any hunk can be read back from its rows", () => {
  const text = fc.string({ unit: fc.constantFrom(..."ab +-@\\😀"), maxLength: 8 });
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom(" ", "+", "-"), text)), (lines) => {
      const rows = parseDiff(`@@ -1 +1 @@\n${lines.map((line) => `${line.join("")}\n`).join("")}`);
      for (const [sign, kind] of [
        ["+", "added"],
        ["-", "removed"],
      ]) {
        const side = rows.filter((row) => row.kind !== kind).map((row) => row.text);
        expect(side).toEqual(lines.filter(([first]) => first !== sign).map(([, rest]) => rest));
      }
      for (const { text, changed = [0, 0] } of rows) {
        expect(changed[0] <= changed[1] && text.slice(...changed).isWellFormed()).toBe(true);
      }
    }),
    seeded,
  );
});

test("sizes and names are fit to read", () => {
  expect([1, 999, 1000, 999_999, 2 ** 31].map(formatSize).join()).toBe(
    "1 byte,999 bytes,1.0 kB,1.0 MB,2.1 GB",
  );
  expect(printable("a\nb\u202etxt.exe")).toBe("a␊b\ufffdtxt.exe");
});
