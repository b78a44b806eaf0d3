import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { describeExit, shortPath } from "../../../src/model/describe";
import { Gestures } from "../../../src/ui/terminal/gestures";
import { keysBetween } from "../../../src/features/typing/edits";
import { StickyModifiers, cursorSequence, withModifiers } from "../../../src/features/typing/keys";

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

test("whatever a keyboard does to the field, the prompt ends up with the same text", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "é", "字", "😀", "😁") });
  fc.assert(
    fc.property(fc.array(text), (values) => {
      const prompt = [];
      values.forEach((value, index) => {
        for (const key of keysBetween(values[index - 1] ?? "", value)) {
          if (key === "\x7f") prompt.pop();
          else prompt.push(key);
        }
        expect(prompt.join("")).toBe(value);
      });
    }),
    { seed: 1 },
  );
});

test("a modifier holds for one key, or locks on a second press", () => {
  const modifiers = new StickyModifiers();
  const type = (text) => withModifiers(text, modifiers.take());
  modifiers.press("ctrl");
  expect([type("c"), type("c")]).toEqual(["\x03", "c"]);
  modifiers.press("alt");
  modifiers.press("alt");
  modifiers.press("ctrl");
  expect([type("["), type("😀"), type("b")]).toEqual(["\x1b\x1b", "\x1b😀", "\x1bb"]);
  expect(cursorSequence("D", true, modifiers.take())).toBe("\x1b[1;3D");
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

test("sessions are described in plain words", () => {
  expect(describeExit({ code: 137, signal: 9, reason: "exited" })).toBe("Killed by SIGKILL");
  expect(describeExit({ code: 143, signal: 15, reason: "runtime_limit" })).toMatch(/time limit/);
  expect(["/home/al/x", "/home/alf"].map((path) => shortPath(path, "/home/al"))).toEqual([
    "~/x",
    "/home/alf",
  ]);
});
