import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesIn } from "../../../../src/model/terminal/buffer-search";
import { Positions } from "../../../../src/model/terminal/positions";
import { randomLines, terminalWith, widthOf } from "./text.js";

const TOP = { line: 700, column: 0 };
const RUNS = { seed: 14, numRuns: 200 };
const widths = fc.integer({ min: 2, max: 12 });

async function positionsOf(lines, cols) {
  return new Positions((await terminalWith(lines, cols)).buffer.normal, cols, TOP);
}

test("a position names the same character at every width", async () => {
  const check = async (lines, cols) => {
    const positions = await positionsOf(lines, cols);
    for (const [index, text] of lines.entries()) {
      for (const { 0: character, index: offset } of text.matchAll(/.\u0301?/gu)) {
        const position = { line: TOP.line + index, column: widthOf(text.slice(0, offset)) };
        const cell = positions.cellOf(position);
        expect(positions.buffer.getLine(cell.row).getCell(cell.col).getChars()).toBe(character);
        expect(positions.at(cell)).toEqual(position);
      }
    }
    expect(positions.cellOf({ line: TOP.line - 1, column: 0 })).toBeUndefined();
    expect(positions.cellOf({ line: TOP.line + lines.length + 3, column: 0 })).toBeUndefined();
  };
  await fc.assert(fc.asyncProperty(randomLines, widths, check), RUNS);
});

test("a search finds what the lines hold, across soft wraps and in either case", async () => {
  const check = async (lines, cols, query) => {
    const expected = lines.flatMap((text, index) =>
      [...text.toLowerCase().matchAll(query)].map((match) => ({
        line: TOP.line + index,
        column: widthOf(text.slice(0, match.index)),
        width: widthOf(query),
      })),
    );
    expect(matchesIn(await positionsOf(lines, cols), query)).toEqual(expected);
  };
  const queries = fc.constantFrom("b", "bb", "a日", "😀", " a", "e\u0301b");
  await fc.assert(fc.asyncProperty(randomLines, widths, queries, check), RUNS);
});

test("a query is literal", async () => {
  const matches = matchesIn(await positionsOf(["abc", "a.c (x"], 20), "a.c (");
  expect(matches).toEqual([{ line: TOP.line + 1, column: 0, width: 5 }]);
});
