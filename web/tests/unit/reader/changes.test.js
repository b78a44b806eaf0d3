import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { blocksOf, splitLines } from "../../../src/features/reader/changes/blocks";
import { Layout } from "../../../src/features/reader/changes/layout";
import { describeEndings, lineAfter, parsePatch } from "../../../src/features/reader/changes/patch";
import { linesOf } from "../../../src/features/reader/changes/selection";
import { allFor, onlyInIndex, stagedOtherwise } from "../../../src/features/reader/changes/staging";

const directory = fs.mkdtempSync(join(tmpdir(), "transom-"));
afterAll(() => fs.rmSync(directory, { recursive: true }));

/** What git itself makes of two texts. */
function patchOf(before, after) {
  fs.writeFileSync(join(directory, "a"), before);
  fs.writeFileSync(join(directory, "b"), after);
  const options = { cwd: directory, encoding: "utf8", env: { PATH: process.env.PATH } };
  try {
    return parsePatch(execFileSync("git", ["diff", "--no-index", "a", "b"], options));
  } catch ({ stdout }) {
    return parsePatch(stdout);
  }
}
const rowsOf = (blocks) => blocks.flatMap(({ rows = [] }) => rows);

describe("a patch", () => {
  /** Lines that a careless parser would take for git's own. */
  const text = fc.constantFrom("", "x", "@@ -1 +1 @@", "diff --git a b", "-- a", "\\ n", "é\u2028");
  const fate = fc.oneof(
    { weight: 8, arbitrary: fc.constant("kept") },
    { weight: 1, arbitrary: fc.constantFrom("added", "removed") },
  );
  const edits = fc.array(fc.record({ text, fate }), { maxLength: 80, size: "max" });
  const sideOf = (lines, without) => lines.filter(({ fate }) => fate !== without);
  const numberedEdits = edits.map((lines) => [
    ...lines.map(({ text, fate }, at) => ({ fate, text: `${text} ${at}` })),
    { fate: "added", text: "end" },
  ]);
  const contentOf = (lines, end = "\n") => lines.map(({ text }) => text + end).join("");

  test("with all of its context is both files, line for line", () => {
    const check = (lines, end, top) => {
      const [before, after] = [sideOf(lines, "added"), sideOf(lines, "removed")];
      const patch = patchOf(contentOf(before, end), contentOf(after, end));
      const shown = Array.from({ length: 99 }, () => ({ top, bottom: Infinity }));
      const blocks = blocksOf(patch, { lines: splitLines(contentOf(before, end)), shown });
      const rows = rowsOf(blocks);
      const side = (without, number) =>
        rows.filter(({ kind }) => kind !== without).map((row) => [row[number], row.text]);
      expect(side("added", "old")).toEqual(before.map(({ text }, at) => [at + 1, text]));
      expect(side("removed", "new")).toEqual(after.map(({ text }, at) => [at + 1, text]));
      expect(rows.every(({ order }, at) => at === 0 || order > rows[at - 1].order)).toBe(true);
      expect(new Set(blocks.map(({ key }) => key)).size).toBe(blocks.length);
    };
    const property = fc.property(numberedEdits, fc.constantFrom("\n", "\r\n"), fc.nat(30), check);
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("says where each kept line has gone", () => {
    const check = (lines) => {
      const [before, after] = [sideOf(lines, "added"), sideOf(lines, "removed")];
      const patch = patchOf(contentOf(before), contentOf(after));
      for (const [at, line] of before.entries()) {
        if (line.fate === "kept") expect(after[lineAfter(patch, at + 1) - 1]).toBe(line);
      }
    };
    fc.assert(fc.property(numberedEdits, check), { seed: 2, numRuns: 40 });
  });

  test("leads from a replaced line to its replacement", () => {
    expect(lineAfter(patchOf("k\na\nb\n", "new\nk\nA\nB\n"), 3)).toBe(4);
  });

  test("marks a changed line ending, and no character", () => {
    const patch = patchOf("one;\n", "one;\r\n");
    const marks = patch.hunks[0].rows.map(({ ending, changed }) => [ending, changed]);
    expect(marks).toEqual([
      ["LF", undefined],
      ["CRLF", undefined],
    ]);
    expect(describeEndings(patch)).toBe("Only the line endings have changed, to CRLF.");
    expect(describeEndings(patchOf("one\ntwo\n", "one\r\ntoo\r\n"))).toBeUndefined();
    expect(describeEndings(patchOf("one", "one\r\n"))).toBeUndefined();
  });

  test("offers the rest of a file only if there may be more", () => {
    const gaps = (patch) => blocksOf(patch).filter(({ rows }) => !rows).length;
    expect(gaps(patchOf("a\n1\n2\n3\n4\n", "b\n1\n2\n3\n4\n"))).toBe(1);
    expect(gaps(patchOf("a\n1\n", "b\n1\n"))).toBe(0);
  });
});

test("a comment across a gap says that lines are left out of its quote", () => {
  const rows = [3, 4, 9].map((line) => ({ kind: "added", line, text: `line ${line}` }));
  const quote = ["line 3", "line 4", "…", "line 9"];
  expect(linesOf("/a", rows)).toEqual({ path: "/a", from: 3, to: 9, quote });
});

describe("staging", () => {
  const staged = { path: "a", area: "staged", status: "modified", oldBlob: "1", newBlob: "2" };
  const unstaged = { path: "a", area: "unstaged", status: "modified" };

  test("asks only where the index alone holds a version", () => {
    expect(onlyInIndex([staged], [staged])).toEqual([]);
    expect(onlyInIndex([staged], [staged, unstaged])).toEqual(["a"]);
    expect(onlyInIndex([unstaged], [staged, unstaged])).toEqual(["a"]);
    expect(onlyInIndex([unstaged], [{ ...staged, newBlob: "1" }, unstaged])).toEqual([]);
  });

  test("notices other content than was listed, where versions can tell", () => {
    const listed = { ...unstaged, version: "1" };
    const later = { ...staged, version: "2" };
    expect(stagedOtherwise([listed], [listed], [later])).toEqual(["a"]);
    expect(stagedOtherwise([listed], [listed], [{ ...later, version: "1" }])).toEqual([]);
    expect(stagedOtherwise([listed], [listed], [{ ...listed, version: "2" }])).toEqual([]);
    expect(stagedOtherwise([listed], [staged, listed], [later])).toEqual([]);
    for (const more of [{ from: "b" }, { filter: "lfs" }, { symlink: true }, { opaque: "large" }]) {
      expect(stagedOtherwise([listed], [listed], [{ ...later, ...more }])).toEqual([]);
      expect(stagedOtherwise([{ ...listed, ...more }], [listed], [later])).toEqual([]);
    }
  });

  test("of everything leaves out conflicts and other repositories", () => {
    const others = [
      { ...unstaged, status: "conflicted" },
      { area: "untracked", nested: { kind: "worktree" } },
      { ...unstaged, nested: { kind: "submodule", changed: 1 } },
      { ...unstaged, nested: { kind: "submodule", moved: true } },
    ];
    expect(allFor("stage", [staged, unstaged, ...others])).toEqual([unstaged]);
  });
});

describe("the layout", () => {
  const METRICS = { lineHeight: 10, columns: 40 };
  const part = (key, height) => ({ key: `${key}`, estimate: () => height });
  const pages = fc.array(fc.array(fc.integer({ min: 1, max: 500 })), { minLength: 1 }).map((all) =>
    all.map((heights, at) => ({
      key: `${100 + at}`,
      head: part("head", 50),
      parts: heights.map((height, at) => part(at, height)),
    })),
  );
  const laidOut = (sections) => {
    const layout = new Layout();
    layout.update(sections, METRICS);
    return layout;
  };

  test("keeps the page's height, whatever is drawn", () => {
    const check = (sections, from, length) => {
      const layout = laidOut(sections);
      const { drawn, above, below } = layout.between(from, from + length);
      const heights = drawn.flatMap((each) => [
        ...[each.section.head, ...each.parts].map((part) => part.estimate()),
        each.above + each.below,
      ]);
      expect(heights.reduce((sum, height) => sum + height, above + below)).toBe(layout.height);
    };
    fc.assert(fc.property(pages, fc.nat(9000), fc.nat(2000), check), { seed: 3 });
  });

  test("moves an anchor by what grows above it", () => {
    const check = (sections, offset, growth) => {
      const top = { key: "0", parts: [part("only", 100)] };
      const layout = laidOut([top, ...sections]);
      const position = 100 + (offset % (layout.height - 100));
      const anchor = layout.anchorAt(position);
      layout.measure(top, "only", 100 + growth);
      expect(layout.positionOf(anchor)).toBe(position + growth);
    };
    fc.assert(fc.property(pages, fc.nat(), fc.nat(900), check), { seed: 4 });
  });

  test("goes to the next file when the one in view is gone", () => {
    const sections = ["a", "c"].map((key) => ({ key, parts: [part(1, 100)] }));
    expect(laidOut(sections).positionOf({ section: "b", inSection: 30 })).toBe(100);
  });
});
