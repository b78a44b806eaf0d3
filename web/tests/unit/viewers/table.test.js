import fc from "fast-check";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { parseTable } from "../../../src/ui/viewers/table/parse";
import { splitRows } from "../../../src/ui/viewers/table/split";

const seeded = { seed: 5, numRuns: 300 };
const table = (text, usual = ",", chosen) =>
  parseTable(text, { usual, chosen }, new AbortController().signal);

test.each([
  ["commas", 'item,price\ntea,"1,50"\ncake,"2,75"\n'],
  ["spaces around quoted cells", 'item,price\ntea, "1,50"\ncake,"2,75" \n'],
  ["semicolons and decimal commas", "item;price\ntea;1,50\ncake;2,75"],
  ["tabs", "item\tprice\ntea\t1,50\ncake\t2,75\n"],
  ["carriage returns alone", "item;price\rtea;1,50\rcake;2,75\r"],
  ["a separator line", "sep=;\nitem;price\ntea;1,50\ncake;2,75\n"],
  ["a title", "Prices, March\nitem;price\ntea;1,50\ncake;2,75\n\n"],
  ["a padded title that is set apart", "Prices;\n;\nitem;price\ntea;1,50\ncake;2,75\n"],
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

// Rows are given with " / " between them, and cells with "¦".
test.each([
  [
    "a quotation",
    'a\tb\n"Hello" she said\t1\n"Bye"\t2',
    "\t",
    'a¦b / "Hello" she said¦1 / "Bye"¦2',
  ],
  ["a quotation", 'a,b\n"Hello" she said,"1,5"\nx,2', ",", 'a¦b / "Hello" she said¦1,5 / x¦2'],
  ["inches", 'a\tb\n"\t1\n5" disk\t2', "\t", 'a¦b / "¦1 / 5" disk¦2'],
  [
    "one column",
    "name\nSmith; John\nDoe; Jane\nLee; Al",
    ",",
    "name / Smith; John / Doe; Jane / Lee; Al",
  ],
  ["one column, no header", "Smith; John\nDoe; Jane", ",", "Smith; John / Doe; Jane"],
  ["one column with commas", "name\nSmith, John\nDoe", ",", "name / Smith, John / Doe"],
  ["one column, one bar", "cmd\nls\nls|wc\npwd", ",", "cmd / ls / ls|wc / pwd"],
  ["one quoted column", 'name\n"Smith, John"\n"a;b"', ",", "name / Smith, John / a;b"],
  ["commas in a TSV", "a\tb\n1,2,3\t4,5\n6,7,8\t9,0", "\t", "a¦b / 1,2,3¦4,5 / 6,7,8¦9,0"],
  ["empty cells and blank lines", "a,b\n,\n\n1,2\n,\n", ",", "a¦b / ¦ /  / 1¦2 / ¦"],
  ["unnamed columns", "name,,,\nw,x,y,z\na,b,c,d", ",", "name¦¦¦ / w¦x¦y¦z / a¦b¦c¦d"],
  ["no names at all", ",\nw,x\na,b", ",", "¦ / w¦x / a¦b"],
  ["ragged rows", "a,b\nv,w,x,y,z\nv,w,x,y,z\n1", ",", "a¦b / v¦w¦x¦y¦z / v¦w¦x¦y¦z / 1"],
  ["a short header over numbers", "id\n1,2\n3,4", ",", "id / 1¦2 / 3¦4"],
])("%s: as in the file", async (_, text, usual, shown) => {
  const { titles, header, rows, problem } = await table(text, usual);
  expect([header, ...rows].map((row) => row.join("¦")).join(" / ")).toBe(shown);
  expect([titles, problem]).toEqual([[], undefined]);
});

test("a chosen separator overrules the guess", async () => {
  expect((await table("a; b\nc; d", ",", ";")).rows).toEqual([["c", " d"]]);
  expect((await table("a,b\nc,d", ",", "")).rows).toEqual([["c,d"]]);
});

test("a quotation mark that is never closed is reported, and swallows nothing", async () => {
  const { rows, problem } = await table('a,b\n1,"x\n2,"y"\n');
  expect(rows).toEqual([
    ["1", '"x'],
    ["2", "y"],
  ]);
  expect(problem).toMatch(/never closed in the row that begins “1,"x”/);
});

test("any cells come back as another program wrote them", async () => {
  const cell = fc.string({ unit: fc.constantFrom(...'ab,;"\n\t é'), maxLength: 6 });
  const rows = fc.array(fc.tuple(fc.constant("x"), cell, cell), { maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(rows, fc.constantFrom(",", ";", "\t"), async (data, delimiter) => {
      const text = Papa.unparse([["a", "b", "c"], ...data], { delimiter, newline: "\n" });
      expect((await table(text)).rows).toEqual(data);
    }),
    seeded,
  );
});

test("no letter of any text is lost or moved", () => {
  const letters = (text) => text.replace(/[^ab😀]/gu, "");
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'ab😀,""\r\n '), maxLength: 30 }), (text) => {
      const cells = [...splitRows(text, ",")].flatMap((row) => row.cells);
      expect(letters(cells.join(""))).toBe(letters(text));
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
