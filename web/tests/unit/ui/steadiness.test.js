import { expect, test } from "vitest";
import { STEADY_MS, Steadiness } from "../../../src/ui/steadiness";

const at = (onDisplay, inContent) => ({ onDisplay, inContent });

test("a control takes no press that began before it had been there for a moment", () => {
  const steadiness = new Steadiness();
  expect(steadiness.takesPressFrom(5000)).toBe(false);
  steadiness.observe(at("top", "first"), 1000);
  steadiness.observe(at("top", "first"), 9000);
  const presses = [900, 1000 + STEADY_MS - 1, 1000 + STEADY_MS];
  expect(presses.map((time) => steadiness.takesPressFrom(time))).toEqual([false, false, true]);
});

test.each([
  ["scrolling", [at("middle", "first")], true],
  ["a change above that the browser scrolls to make up for", [at("top", "second")], true],
  ["a move", [at("middle", "second")], false],
  ["being hidden", [undefined], false],
  ["coming back into view", [undefined, at("top", "first")], false],
])("whether it takes a press just after %s", (_, placements, takes) => {
  const steadiness = new Steadiness();
  steadiness.observe(at("top", "first"), 0);
  for (const placement of placements) steadiness.observe(placement, 5000);
  expect(steadiness.takesPressFrom(5100)).toBe(takes);
});
