import fc from "fast-check";
import { expect, test } from "vitest";
import { resolveCandidates } from "../../../src/model/paths/resolve";
import { findCandidates, findCandidatesAt } from "../../../src/model/paths/candidates";
import { covers } from "../../../src/model/paths/rows";

const seeded = { seed: 5, numRuns: 300 };
const word = fc.stringMatching(/^[a-z][a-z\d_-]{1,10}[a-z]$/);
const paths = fc
  .tuple(fc.array(word, { minLength: 1, maxLength: 6 }), fc.constantFrom("rs", "tsx", "test.js"))
  .map(([parts, extension]) => `${parts.join("/")}.${extension}`);
const prose = fc.array(word, { maxLength: 4 }).map((words) => words.join(" "));
const quotes = fc.constantFrom(["", ""], ["(", ")"], ["`", "`."], ['"', '",'], ["Edit(", ")"]);
const frames = fc.constantFrom(
  { left: "", right: "", soft: true },
  { left: "", right: "" },
  { left: "    ", right: "" },
  { left: "│ ", right: " │" },
  { left: "▌ ", right: "" },
);
const plain = (lines) => lines.map((text) => ({ text, wrapped: false }));

test("a path is found from any of its characters, however it is wrapped", async () => {
  const widths = fc.integer({ min: 20, max: 60 });
  const inputs = fc.tuple(prose, quotes, paths, prose, frames, widths, fc.nat(), fc.nat(9999));
  await fc.assert(
    fc.asyncProperty(inputs, async ([lead, [open, close], path, trail, frame, width, at, n]) => {
      const line = n + 1;
      const text = `${lead} ${open}${path}:${line}${close} ${trail && `, ${trail}`}`;
      const rows = text.match(new RegExp(`.{1,${width}}`, "g")).map((piece, row) => ({
        text: frame.left + piece.padEnd(frame.right ? width : 0) + frame.right,
        wrapped: Boolean(frame.soft) && row > 0,
      }));
      const offset = lead.length + 1 + open.length + (at % path.length);
      const point = {
        row: Math.floor(offset / width),
        index: frame.left.length + (offset % width),
      };
      const columns = frame.left.length + width + frame.right.length;

      const candidates = findCandidatesAt(rows, columns, point).candidates.slice(0, 32);
      const exists = async (asked) => asked.map((one) => (one.path === path ? [{ path }] : []));
      const [hit] = await resolveCandidates(candidates, exists);
      expect(hit?.candidate).toMatchObject({ path, position: { line } });
    }),
    seeded,
  );
});

test("any rows give only ranges that lie inside them and cover the tap", () => {
  const unit = fc.constantFrom(..."ab1/.:-…\\%\"'()[]{}│├─ 　字😀@#", "file://", "http://", " => ");
  const row = fc.record({ text: fc.string({ unit, maxLength: 30 }), wrapped: fc.boolean() });
  fc.assert(
    fc.property(fc.array(row, { minLength: 1, maxLength: 5 }), fc.nat(30), (rows, index) => {
      const point = { row: rows.length >> 1, index };
      const { candidates, urls } = findCandidatesAt(rows, 30, point);
      for (const { ranges } of [...candidates, ...urls]) {
        expect(covers(ranges, point)).toBe(true);
        expect(ranges.every(({ row, to }) => to <= rows[row].text.length)).toBe(true);
      }
    }),
    seeded,
  );
});

test.each(["a(", "a/b.c ", "[x]", "-1-", ".", "a,", "字a"])(
  "a screen full of %j gives a bounded number of candidates",
  (unit) => {
    const rows = Array(40).fill({ text: unit.repeat(80).slice(0, 80), wrapped: true });
    expect(findCandidates(rows, 80, 0, 39).candidates.length).toBeLessThan(40 * 80 * 12);
  },
);

test.each([
  [["See https://example.com/a_(b), then stop."], "https://example.com/a_(b)"],
  [["[docs](https://example.com/docs)."], "https://example.com/docs"],
  [
    ["  Open https://example.com/log", "  in?code=12 to sign in"],
    "https://example.com/login?code=12",
  ],
  [["At http://localhost:3000", "ready in 2 s"], "http://localhost:3000"],
])("the web address in %j is no path", (lines, url) => {
  const point = { row: 0, index: lines[0].indexOf("://") + 4 };
  expect(findCandidatesAt(plain(lines), 30, point)).toMatchObject({
    candidates: [],
    urls: [{ url }],
  });
});
