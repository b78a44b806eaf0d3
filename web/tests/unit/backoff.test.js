import fc from "fast-check";
import { expect, test } from "vitest";
import { Backoff } from "../../src/client/backoff";

const POLICY = { firstMs: 0, stepMs: 250, maxMs: 5000, jitter: 0.5 };
const waits = (backoff, count) => Array.from({ length: count }, () => backoff.next());

test("waits grow up to the longest, and start again after a reset", () => {
  const backoff = new Backoff(POLICY, () => 0);
  expect(waits(backoff, 7)).toEqual([0, 250, 750, 1750, 3750, 5000, 5000]);
  backoff.reset();
  expect(waits(backoff, 3)).toEqual([0, 250, 750]);
});

test("jitter takes its share off a wait, however many failures came before", () => {
  const random = fc.double({ min: 0, max: 1, maxExcluded: true, noNaN: true });
  const property = fc.property(random, fc.integer({ min: 6, max: 3000 }), (share, failures) => {
    const last = waits(new Backoff(POLICY, () => share), failures).at(-1);
    expect(last).toBeCloseTo(5000 - 2500 * share);
  });
  fc.assert(property, { seed: 1 });
});

test("a constant back-off never changes", () => {
  expect(new Set(waits(Backoff.constant(200), 2000))).toEqual(new Set([200]));
});
