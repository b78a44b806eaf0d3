import { posix } from "node:path";
import { expect, test } from "vitest";
import { resolveCandidates } from "../../../src/model/paths/resolve";
import { findCandidatesAt } from "../../../src/model/paths/candidates";
import { allCases } from "../../cases";

const ROOT = "/srv/shop";

/** `locate` over a list of files. The browser tests put the same cases to the daemon. */
function lookUpIn(files, cwd) {
  const kinds = new Map();
  for (const file of files) {
    kinds.set(`${ROOT}/${file}`, "file");
    for (let dir = posix.dirname(file); dir !== "."; dir = posix.dirname(dir)) {
      kinds.set(`${ROOT}/${dir}`, "dir");
    }
  }
  const locate = (text, search) => {
    const direct = [posix.join(ROOT, cwd), ROOT].map((dir) => posix.resolve(dir, text));
    const found = direct.find((path) => kinds.has(path));
    if (found || !search) return found ? [found] : [];
    const suffix = /^(…|\.\.\.)/.test(text) ? text.replace(/^(…|\.\.\.)/, "") : `/${text}`;
    return [...kinds.keys()].filter((path) => path.endsWith(suffix));
  };
  return async (candidates, search) =>
    candidates.map(({ path }) => locate(path, search).map((path) => ({ path })));
}

// Links that are made by escape sequences never reach the path finder.
const printed = allCases.filter(({ rows }) => !rows.join().includes("\x1b"));

test.each(printed)("$name", async (sample) => {
  const { files, tap, cwd = ".", columns = 120, softWrapped = [] } = sample;
  const rows = sample.rows.map((text, row) => ({
    text: text.replaceAll("$ROOT", ROOT).replaceAll("\t", " ".repeat(8)),
    wrapped: softWrapped.includes(row - 1),
  }));
  const point = { row: tap.row, index: rows[tap.row].text.indexOf(tap.text) };
  const candidates = findCandidatesAt(rows, columns, point).candidates.slice(0, 32);
  const [hit] = await resolveCandidates(candidates, lookUpIn(files, cwd));
  const paths = hit?.matches.map(({ path }) => posix.relative(ROOT, path));

  if (sample.offers) expect(paths).toEqual(sample.offers);
  else if (!sample.opens) expect(paths).toBeUndefined();
  else expect({ path: paths?.join(), ...hit?.candidate.position }).toEqual(sample.opens);
});
