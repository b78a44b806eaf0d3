import fc from "fast-check";
import { expect, test } from "vitest";
import { keysBetween } from "../../../src/features/typing/edits";
import { StickyModifiers, cursorSequence, withModifiers } from "../../../src/features/typing/keys";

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
