import fc from "fast-check";
import { expect, test } from "vitest";
import {
  JsonFault,
  linesOf,
  parseJson,
  tryJson,
  unfoldWithin,
} from "../../../src/ui/viewers/json/parse";

const seeded = { seed: 5, numRuns: 300 };

/** Writes the entries out again, from the pieces of `text` that the viewer would show. */
function written(text, entries = parseJson(text)) {
  const write = ({ key, from, to, children }) =>
    (key ? `${text.slice(key.from, key.to)}:` : "") +
    (children ? text[from] + written(text, children) + text[to - 1] : text.slice(from, to));
  return entries.map(write).join(",");
}

test("numbers, escapes and keys stay as they are written", () => {
  const text = '{"b":12345678901234567890,"2":1.0,"1":1e400,"b":-0,"__proto__":"\\u00e9\\/"}';
  expect(written(text)).toBe(text);
  expect(written('[NaN,-Infinity,"NaN"]')).toBe('[NaN,-Infinity,"NaN"]');
});

test("comments are kept, and a trailing comma is accepted", () => {
  expect(written('// top\n{"a": /* why */ [1,], // end\n}')).toBe(
    '// top,{/* why */,"a":[1],// end}',
  );
});

test("any value comes back, however it is indented", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.constantFrom(0, 2, "\t"), (value, indent) => {
      expect(written(JSON.stringify(value, null, indent))).toBe(JSON.stringify(value));
    }),
    seeded,
  );
});

test("any text is either refused or shown whole", () => {
  const unit = fc.constantFrom(..."[]{}[],:1 x", '"a"', '"a":', "null", '"');
  const bare = (text) => text.replace(/[\s,]/g, "");
  let shown = 0;
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 6 }), (text) => {
      if (tryJson(text) instanceof JsonFault) return;
      shown++;
      expect(bare(written(text))).toBe(bare(text));
    }),
    { ...seeded, numRuns: 5000 },
  );
  expect(shown).toBeGreaterThan(100);
});

test.each([
  ['{"a": 1 "b": 2}', "a comma is missing", 8],
  ['{"a": [1, 2', "a ] is missing", 11],
  ["[".repeat(1e6), "it is nested more than 100 levels deep", 100],
  [`[${"1,".repeat(1e6)}1]`, "it has more than 1,000,000 values", 1_999_999],
])("a fault has a cause and a place (%#)", (text, message, offset) => {
  expect(tryJson(text)).toMatchObject({ message, offset });
});

test("lines keep their numbers across blank ones", () => {
  const text = '{"a":1}\r\n\n  broken \n[2]';
  const lines = linesOf(text);
  expect(lines.map(({ from, to, number }) => `${number} ${text.slice(from, to)}`)).toEqual([
    '1 {"a":1}',
    "3 broken",
    "4 [2]",
  ]);
  expect(written(text, parseJson(text, lines[2]))).toBe("[2]");
});

test("outer values are unfolded first, as far as the rows reach", () => {
  const [top] = parseJson("[[1,[2]],[1,2,3,4,5,6,7,8,9],[3]]");
  expect([...unfoldWithin([top], 9, 200)]).toEqual([top, top.children[0], top.children[2]]);
});
