import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cut, outputOf, replay, ROOT } from "./holder";
import { Viewer } from "./viewer";

const FOLDER = join(ROOT, "screen/tests/recordings");
const size = { cols: 80, rows: 24 };

/** Spread over the stream: anywhere, inside sequences, and inside characters. */
function cutPoints(bytes) {
  const offsets = [...bytes.keys()];
  const spread = (points, count) =>
    points.filter((_, index) => index % Math.ceil(points.length / count) === 0);
  return [
    ...spread(offsets, 24),
    ...spread(
      offsets.filter((at) => bytes[at - 1 - (at % 3)] === 0x1b),
      16,
    ),
    ...spread(
      offsets.filter((at) => bytes[at] >> 6 === 0b10),
      8,
    ),
  ];
}

describe.each(readdirSync(FOLDER).filter((name) => name.endsWith(".bin")))("%s", (name) => {
  const bytes = readFileSync(join(FOLDER, name));
  const steps = cut(bytes, cutPoints(bytes));

  test("a snapshot at any cut, and the rest after it, equal the unfiltered stream", () => {
    const [results] = replay([{ size, steps }]);
    const whole = new Viewer(size).write(bytes).state();
    const direct = new Viewer(size);
    for (const [index, { snapshot }] of results.entries()) {
      const late = new Viewer(size).write(snapshot);
      expect(late.state(), `at cut ${index}`).toEqual(direct.write(steps[index]).state());
      late.write(outputOf(results.slice(index + 1)));
      expect(late.state(), `after cut ${index}`).toEqual(whole);
      expect(late.replies).toBe("");
    }
  });

  test("a viewer that skips from snapshot to snapshot sees the right screen", () => {
    const [results] = replay([{ size, steps, history: 0 }]);
    const [direct, skipping] = [new Viewer(size), new Viewer(size)];
    for (const [index, { snapshot }] of results.entries()) {
      expect(skipping.write(snapshot).state()).toEqual(direct.write(steps[index]).state(0));
    }
  });

  test("after a resize, a snapshot and the rest agree with the holder", () => {
    const phone = { cols: 43, rows: 31 };
    const half = steps.length >> 1;
    const [results] = replay([{ size, steps: steps.toSpliced(half, 0, phone) }]);
    const viewer = new Viewer(phone).write(results[half].snapshot);
    viewer.write(outputOf(results.slice(half + 1)));
    expect(viewer.state()).toEqual(new Viewer(phone).write(results.at(-1).snapshot).state());
  });
});
