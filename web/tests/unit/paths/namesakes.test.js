/** What the text around a name says about which of several files it means. */

import { expect, test } from "vitest";
import { findCandidates } from "../../../src/model/paths/candidates";
import { resolveCandidates } from "../../../src/model/paths/resolve";
import { parseTypedName } from "../../../src/model/paths/typed-name";

/** The readings of `main.c` on the line that is marked with `>`. */
function readings(...lines) {
  const row = lines.findIndex((line) => line.startsWith(">"));
  const rows = lines.map((line) => ({ text: line.replace(/^>/, ""), wrapped: false }));
  return findCandidates(rows, 200, row, row).candidates.filter(({ name }) => name === "main.c");
}

test.for([
  [[">main.c:3:9: error: x", "    3 |   return x;", "      |   ^"], "return x;"],
  [["main.c:3:9: error: x", "    3 | f();", "      | ^", ">main.c:3:9: note: y"], "f();"],
  [["> --> main.c:3:1", "  |", "2 | before", "3 | / fn a() {"], "fn a() {"],
  [[">main.c: In function 'f':", "main.c:3:9: error: x", "    3 | f();"], "f();"],
  [[">main.c:3:9: error  │$ ls", "    3 | cut he│a b c"], "cut he"],
  [[">main.c:3:9: error", '    3 | puts("caf<e9>");'], 'puts("caf'],
  [[">In file included from main.c:3:", "util.h:3:1: error", "    3 | other"], undefined],
])("the quote in %j is %j", ([lines, quote]) => {
  expect(readings(...lines)[0].namedLine).toEqual({ line: 3, quote });
});

test("a parallel build is in each directory that it hasn't left, but not in their parents", () => {
  const make = (verb, path) => `make[1]: ${verb} directory '${path}'`;
  const entering = ["/p", "/p/a", "/p/b", "/p/c"].map((path) => make("Entering", path));
  const [first] = readings(...entering, make("Leaving", "/p/b"), "  7 | x % y", ">main.c:3: oops");
  expect(first).toMatchObject({ path: "/p/c/main.c", entered: ["/p/c", "/p/a"] });
});

test("a name that needs a search is unsure until that has answered", async () => {
  const [here, there] = ["/main.c", "/sub/main.c"].map((path) => ({ path, kind: "file" }));
  const resolve = async (searched) => {
    const lookUp = (asked, search) => asked.map(() => (search ? searched : [here]));
    return (await resolveCandidates(readings(">main.c:3"), lookUp, () => true))[0];
  };
  expect(await resolve([])).toMatchObject({ matches: [here], isUnsure: true });
  expect(await resolve([there])).toSatisfy((it) => it.matches[0] === there && !it.isUnsure);
});

test.for([
  [" main.c:137:5: ", "main.c", { line: 137, column: 5 }],
  ['"my notes.txt"', "my notes.txt", undefined],
  ["a.ts(12,5)", "a.ts", { line: 12, column: 5 }],
  ["main.c:", "main.c", undefined],
  ["photo (2)", "photo (2)", undefined],
  [":12", ":12", undefined],
])("%j is typed for %j", ([typed, name, position]) => {
  expect(parseTypedName(typed)).toEqual({ name, position });
});
