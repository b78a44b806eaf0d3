import { afterEach, expect, test, vi } from "vitest";
import { Gestures } from "../../../../src/ui/terminal/gestures";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test("a fling goes on after the finger, slows to a stop, and a touch that catches it is no tap", () => {
  vi.useFakeTimers();
  vi.stubGlobal("requestAnimationFrame", (step) => setTimeout(() => step(Date.now()), 16));
  vi.stubGlobal("cancelAnimationFrame", clearTimeout);
  const [moves, tap] = [[], vi.fn()];
  const gestures = new Gestures({ drag: ({ y }) => moves.push(y), tap });
  const fling = () => {
    gestures.down(1, { x: 0, y: 0 }, 0);
    for (const step of [1, 2, 3]) gestures.move(1, { x: 0, y: 32 * step }, 16 * step);
    gestures.up(1, 48);
  };

  fling();
  vi.runAllTimers();
  expect(moves.reduce((sum, y) => sum + y)).toBeGreaterThan(5 * 96);
  expect(moves.at(-1)).toBeLessThan(1);

  fling();
  vi.advanceTimersByTime(100);
  gestures.down(1, { x: 0, y: 0 }, 200);
  gestures.up(1, 210);
  expect([vi.getTimerCount(), tap.mock.calls.length]).toEqual([0, 0]);
});
