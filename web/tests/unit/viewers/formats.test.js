import fc from "fast-check";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { formatSize, printable } from "../../../src/model/paths/names";
import { parseDiff } from "../../../src/ui/viewers/diff/parse";
import { parseTable } from "../../../src/ui/viewers/table/parse";

const seeded = { seed: 5, numRuns: 100 };
const table = (text) => parseTable(text, new AbortController().signal);

test.each([
  ["commas", 'item,price\ntea,"1,50"\ncake,"2,75"\n'],
  ["semicolons and decimal commas", "item;price\ntea;1,50\ncake;2,75"],
  ["tabs", "item\tprice\ntea\t1,50\ncake\t2,75\n"],
  ["a separator line", "sep=;\nitem;price\ntea;1,50\ncake;2,75\n"],
  ["a title and empty rows", "Prices, March\n\nitem;price\ntea;1,50\n;\ncake;2,75\n\n"],
])("a table with %s", async (_, text) => {
  expect(await table(text)).toMatchObject({
    header: ["item", "price"],
    rows: [
      ["tea", "1,50"],
      ["cake", "2,75"],
    ],
    problem: undefined,
  });
});

test("any cells come back as they were written", async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'ab,;"\n é'), maxLength: 6 });
  const rows = fc.array(fc.tuple(fc.constant("x"), cell, cell), { maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(rows, fc.constantFrom(",", ";", "\t"), async (data, delimiter) => {
      const text = Papa.unparse([["a", "b", "c"], ...data], { delimiter, newline: "\n" });
      expect((await table(text)).rows).toEqual(data);
    }),
    seeded,
  );
});

test("a table that spans slices loses no row, and one that is too long says so", async () => {
  const rows = (count) => `a,b\n${'1,"two\nlines"\n'.repeat(count)}`;
  const whole = await table(rows(50_000));
  expect([whole.rows.length, whole.problem]).toEqual([50_000, undefined]);
  expect((await table(rows(250_000))).problem).toMatch(/first 200,000 rows/);
});

test("a quotation mark that is never closed is reported", async () => {
  expect((await table('a,b\n1,"x\n2,y\n')).problem).toMatch(/never closed/);
});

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
