import fc from "fast-check";
import { expect, test } from "vitest";
import { outputOf, replay } from "./holder";
import { anySteps, commonSteps, shellOutput, sizes, toBytes } from "./streams";
import { Viewer } from "./viewer";

const seed = Number(process.env.SEED ?? 1);
const numRuns = Number(process.env.RUNS ?? 400);

/** Replays all cases in one process, and goes one by one only to shrink a failure. */
function forAll(arbitrary, check) {
  const job = ([size, steps]) => ({
    size,
    steps: steps.map((step) => (step.cols ? step : toBytes(step))),
  });
  const cases = fc.sample(arbitrary, { seed, numRuns });
  for (const [index, results] of replay(cases.map(job)).entries()) {
    try {
      check(job(cases[index]), results);
    } catch (error) {
      const property = fc.property(arbitrary, (one) => check(job(one), replay([job(one)])[0]));
      fc.assert(property, { seed, path: String(index), includeErrorInReport: true });
      throw error;
    }
  }
}

test("a snapshot stands in for any prefix of any output", () => {
  forAll(fc.tuple(sizes, anySteps), ({ size }, results) => {
    const whole = new Viewer(size).write(outputOf(results)).state();
    const [live, late] = [new Viewer(size), new Viewer(size)];
    for (const [index, { output, snapshot }] of results.entries()) {
      // `late` still holds the end of the stream, as a viewer's old state.
      late.write("\x1b]2;\x07").write(snapshot);
      expect(late.state()).toEqual(live.write(output).state());
      expect(late.write(outputOf(results.slice(index + 1))).state()).toEqual(whole);
    }
    expect(live.replies + late.replies).toBe("");
  });
});

test("filtering changes nothing that common output shows", () => {
  forAll(fc.tuple(sizes, commonSteps), ({ size, steps }, results) => {
    const unfiltered = new Viewer(size).write(Buffer.concat(steps));
    expect(new Viewer(size).write(outputOf(results)).state()).toEqual(unfiltered.state());
  });
});

test("a viewer keeps in step from the snapshot that follows a resize", () => {
  const resized = fc.tuple(anySteps, sizes, anySteps).map(([a, size, b]) => [...a, size, ...b]);
  forAll(fc.tuple(sizes, resized), ({ steps }, results) => {
    const at = steps.findIndex((step) => step.cols);
    const viewer = new Viewer(steps[at]).write(results[at].snapshot);
    viewer.write(outputOf(results.slice(at + 1)));
    expect(viewer.state()).toEqual(new Viewer(steps[at]).write(results.at(-1).snapshot).state());
  });
});

test("a shell's lines are rewrapped as a viewer rewraps them by itself", () => {
  const steps = fc.tuple(shellOutput, sizes, sizes).map(([text, ...later]) => [[text], ...later]);
  forAll(fc.tuple(sizes, steps), ({ size, steps }, results) => {
    const viewer = new Viewer(size).write(results[0].output);
    for (const { cols, rows } of steps.slice(1)) viewer.term.resize(cols, rows);
    expect(viewer.state()).toEqual(new Viewer(steps.at(-1)).write(results.at(-1).snapshot).state());
  });
});
