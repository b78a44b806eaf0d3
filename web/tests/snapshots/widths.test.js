import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { characterWidth } from "../../src/ui/terminal/widths";
import { ROOT, runExample } from "./holder";
import { Viewer } from "./viewer";

test("the width table is the one that the holder's build generates", () => {
  const table = readFileSync(join(ROOT, "web/src/ui/terminal/width-table.ts"), "utf8");
  expect(table, "regenerate it with the command on its first line").toBe(runExample("widths"));
});

test("widths are found at both ends of the table and of its runs", () => {
  const codePoints = [0, 0x20, 0x2ff, 0x300, 0x36f, 0x370, 0x6f22, 0x1fae0, 0x10ffff];
  expect(codePoints.map(characterWidth)).toEqual([0, 1, 1, 0, 0, 1, 2, 2, 1]);
});

test("a mark joins its character across an escape sequence", () => {
  const { primary } = new Viewer({ cols: 4, rows: 1 }).write("漢\x1b[m\u0301x").state();
  expect(primary).toEqual(["漢\u0301x·"]);
});
