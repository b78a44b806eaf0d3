import fc from "fast-check";
import { expect, test } from "vitest";
import { TextBuffer } from "../../../src/ui/viewers/text/buffer";
import { ChunkDecoder } from "../../../src/ui/viewers/text/decoder";
import { searcherOf } from "../../../src/ui/viewers/text/local-search";
import { TextSearch } from "../../../src/ui/viewers/text/search";

function bufferOf(text, chunkSize = 9000) {
  const [buffer, bytes] = [new TextBuffer(Infinity), Buffer.from(text)];
  const decoder = new ChunkDecoder({ charset: "utf-8" }, 0, "line");
  for (let at = 0; at < bytes.length; at += chunkSize) {
    buffer.append(decoder.push(bytes.subarray(at, at + chunkSize), at + chunkSize >= bytes.length));
  }
  return buffer;
}

const LINES = ["", "a hit", "HIT\rhit", "miss\rmiss", "x".repeat(700), `${"é".repeat(900)}hit`];
const texts = fc.array(fc.constantFrom(...LINES), { minLength: 1, maxLength: 500, size: "max" });
const settled = () => new Promise((resolve) => setImmediate(resolve));

test("only a line feed ends a line", () => {
  fc.assert(
    fc.property(texts, (lines) => {
      const buffer = bufferOf(lines.join("\n"));
      const ranges = lines.map((_, index) => buffer.rangeOf(index + 1));
      expect(ranges.map(({ from, to }) => buffer.slice(from, to))).toEqual(lines);
      expect(ranges.map(({ to }) => buffer.lineAt(to))).toEqual(lines.map((_, i) => i + 1));
    }),
    { seed: 5, numRuns: 30 },
  );
});

test("stepping from anywhere visits every matching line in order, across pages and round the ends", () =>
  fc.assert(
    fc.asyncProperty(texts, fc.nat(500), fc.constantFrom(1, -1), async (lines, after, by) => {
      const hits = lines.flatMap((line, index) => (line.includes("hit") ? index + 1 : []));
      const searcher = searcherOf(bufferOf(lines.join("\n")));
      const visited = [];
      const search = new TextSearch(
        () => searcher,
        ({ line }) => visited.push(line),
      );
      search.start("hit", false, { after });
      await settled();
      for (let step = 0; step < hits.length; step++) await search.step(by);

      const first = Math.max(
        0,
        hits.findIndex((line) => line > after),
      );
      const at = (step) => hits.at((first + by * step) % hits.length);
      expect(visited).toEqual(hits.length > 0 ? [...hits.map((_, step) => at(step)), at(0)] : []);
      expect(search.count.value).toEqual({ total: hits.length, isFinal: true });
    }),
    { seed: 5, numRuns: 40 },
  ));

test("a search that is cancelled or fails has no final count", async () => {
  const progress = { type: "progress", total: 0, bytes: 1, size: 4 };
  let fail;
  const searcher = (_, sink) => {
    sink.events([progress]);
    return new Promise((_, reject) => (fail = reject));
  };
  const search = new TextSearch(() => searcher);
  search.start("a", false, {});
  expect(search.progress.value).toBe(0.25);
  search.cancel();
  expect([search.progress.value, search.count.value.isFinal]).toEqual([undefined, false]);
  search.start("a", false, {});
  fail(new Error("The disk failed."));
  await settled();
  expect([search.failure.value, search.count.value.isFinal]).toEqual(["The disk failed.", false]);
});

test.each([
  ["error", false, false],
  ["Error", false, true],
  ["\\S+\\p{Lu}\\W", true, false],
  ["\\SA", true, true],
  ["C:\\Users", false, true],
])("case matters for %s only if a capital is to be matched", (pattern, regex, matchCase) => {
  const search = new TextSearch(() => searcherOf(bufferOf("")));
  search.start(pattern, regex, {});
  expect(search.request.value.matchCase).toBe(matchCase);
});
