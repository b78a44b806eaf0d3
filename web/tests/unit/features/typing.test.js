import fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_BAR, readBar } from "../../../src/features/typing/bar-items";
import { keysBetween } from "../../../src/features/typing/edits";
import { StickyModifiers, sequenceOf, withModifiers } from "../../../src/features/typing/keys";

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
  expect(sequenceOf({ key: "ArrowLeft", ...modifiers.take() }, true)).toBe("\x1b[1;3D");
});

test.each([
  [{ key: "PageUp" }, "\x1b[5~"],
  [{ key: "PageDown", ctrl: true }, "\x1b[6;5~"],
  [{ key: "Delete", alt: true }, "\x1b[3;3~"],
  [{ key: "F4" }, "\x1bOS"],
  [{ key: "F2", shift: true }, "\x1b[1;2Q"],
  [{ key: "F11", ctrl: true, alt: true, shift: true }, "\x1b[23;8~"],
  [{ key: "Home" }, "\x1b[H"],
  [{ key: "End", shift: true }, "\x1b[1;2F"],
  [{ key: "Tab", shift: true, ctrl: true }, "\x1b[Z"],
  [{ key: "Enter", shift: true }, "\x1b\r"],
  [{ key: "Escape", alt: true }, "\x1b\x1b"],
  [{ key: "Backspace", ctrl: true }, "\b"],
  [{ key: "6", ctrl: true }, "\x1e"],
  [{ key: " ", ctrl: true }, "\0"],
  [{ key: "g", shift: true, alt: true }, "\x1bG"],
])("%j sends %j", (chord, sequence) => {
  expect(sequenceOf(chord, false)).toBe(sequence);
});

test("a stored key bar is read back, and a damaged one gives the default", () => {
  const stored = [{ key: "r", ctrl: true }, { text: "git status " }, { action: "paste" }];
  expect([readBar(stored), readBar([])]).toEqual([stored, []]);
  const damaged = [null, 7, {}, { key: "" }, { key: "\r" }, { key: "rm -r" }, { action: "x" }];
  const withKeys = ["", 1, "ls\n", "ls\r", "\x1b[201~", "\x9b201~"].map((text) => ({ text }));
  for (const item of [...damaged, ...withKeys, { key: "constructor" }, stored[0]]) {
    expect(readBar([...stored, item]), JSON.stringify(item)).toBe(DEFAULT_BAR);
  }
  for (const bar of [undefined, "keys", {}]) expect(readBar(bar)).toBe(DEFAULT_BAR);
});
