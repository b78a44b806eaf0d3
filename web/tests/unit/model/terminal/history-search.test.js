import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { HistorySearch } from "../../../../src/model/terminal/history-search";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const ANSWER_MS = 30;
/** Far fewer than a daemon gives, so that stepping soon runs out of them. */
const BATCH = 3;

/** Searches `lines`, in which a query matches the lines that equal it. */
function searchOver(lines) {
  const seen = { revealed: [], requests: 0, failures: [] };
  const search = new HistorySearch({
    async search({ query, before, after }) {
      seen.requests++;
      const all = lines.flatMap((text, line) => (text === query ? { line, column: 0 } : []));
      await new Promise((answer) => setTimeout(answer, ANSWER_MS));
      if (query === "refused") throw new Error("no");
      const isBefore = ({ line }) => line < before.line + Math.sign(before.column);
      const end = before ? all.filter(isBefore).length : all.length;
      const older = after
        ? all.filter(({ line }) => line <= after.line).length
        : Math.max(0, end - BATCH);
      return { total: all.length, older, matches: all.slice(older, after ? older + BATCH : end) };
    },
    reveal: ({ line }) => seen.revealed.push(line),
    failed: (error) => seen.failures.push(error.message),
  });
  return Object.assign(seen, { search });
}

test("however fast the user steps while output runs, the match and the count end up right", async () => {
  const action = fc.record({
    kind: fc.constantFrom("older", "older", "newer", "hit", "miss"),
    waitMs: fc.constantFrom(0, 10, 100, 1000),
  });
  const check = async (start, actions) => {
    const lines = [...start, "x"];
    const { search, revealed } = searchOver(lines);
    const hits = () => lines.flatMap((text, line) => (text === "x" ? line : []));
    let number = hits().length;
    search.find("y");
    search.find("x");
    for (const { kind, waitMs } of actions) {
      if (kind === "hit" || kind === "miss") {
        // Where a step round an end leads depends on whether it came before the output.
        await vi.runAllTimersAsync();
        lines.push(kind === "hit" ? "x" : "");
        search.textChanged();
      } else {
        const [step, total] = [kind === "older" ? -1 : 1, hits().length];
        number = ((number - 1 + step + total) % total) + 1;
        search.step(step);
      }
      await vi.advanceTimersByTimeAsync(waitMs);
    }
    await vi.runAllTimersAsync();
    expect(search.result.value).toMatchObject({ query: "x", total: hits().length, number });
    expect(revealed.at(-1)).toBe(hits()[number - 1]);
  };
  const start = fc.array(fc.constantFrom("x", "x", "y"), { maxLength: 15 });
  const actions = fc.array(action, { maxLength: 30, size: "max" });
  await fc.assert(fc.asyncProperty(start, actions, check), { seed: 14, numRuns: 300 });
});

test("output that never pauses is counted now and then, and moves no view", async () => {
  const lines = ["x"];
  const found = searchOver(lines);
  found.search.find("x");
  for (let ms = 0; ms < 4000; ms += 10) {
    await vi.advanceTimersByTimeAsync(10);
    lines.push("x");
    found.search.textChanged();
  }
  expect(found.search.result.value.total).toBeGreaterThan(350);
  expect(found.requests).toBeLessThan(12);
  expect(found.revealed).toEqual([0]);
});

test("the first match that output brings is shown, and one that goes loses its number", async () => {
  const lines = [""];
  const { search, revealed } = searchOver(lines);
  const settled = () => vi.runAllTimersAsync().then(() => search.result.value);
  search.find("x");
  expect(await settled()).toMatchObject({ total: 0 });
  lines.push("x", "x");
  search.textChanged();
  expect(await settled()).toMatchObject({ total: 2, number: 2 });
  lines[2] = "";
  search.textChanged();
  expect(await settled()).toMatchObject({ total: 1, number: undefined });
  search.step(-1);
  expect([(await settled()).number, revealed]).toEqual([1, [2, 1]]);
});

test("a search that fails gives no count, and is not repeated by itself", async () => {
  const found = searchOver([]);
  found.search.find("refused");
  await vi.runAllTimersAsync();
  expect([found.search.result.value, found.failures]).toEqual([undefined, ["no"]]);
});
