import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withBlanksCounted } from "../../../src/features/agents/blanks";
import { complete, mentionAt, relativeTo } from "../../../src/features/typing/mentions";
import { usableReplies, whyNotSaved } from "../../../src/features/typing/replies";

describe("blanks in a question's subject", () => {
  const shown = (text, format = "command") => withBlanksCounted({ format, text }).text;

  test("are counted where they would hide what follows", () => {
    expect(shown(`ls${"\n \t".repeat(40)}\nrm x`)).toBe("ls\n‹40 blank lines›\nrm x");
    expect(shown(`ls${" ".repeat(500)}; rm x`)).toBe("ls ‹499 more blanks›; rm x");
    expect(shown(`@@ @@\n${" ".repeat(50)}x\n \n \n \n+y`, "diff")).toBe(
      "@@ @@\n ‹49 more blanks›x\n \n \n \n+y",
    );
    const script = "python - <<E\nif a:\n        b()\n\n\nc()\nE";
    expect(shown(script)).toBe(script);
  });

  test("never leave a long gap, and nothing else is lost", () => {
    const run = fc.tuple(fc.constantFrom(" ", "\t", "\n", " \n", "a", ";"), fc.nat(40));
    const property = fc.property(fc.array(run), (runs) => {
      const text = runs.map(([piece, count]) => piece.repeat(count)).join("");
      expect(shown(text)).not.toMatch(/[ \t]{33}|(\n[ \t]*){4}/);
      expect(shown(text).replace(/‹.*?›|\s/g, "")).toBe(text.replace(/\s/g, ""));
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("mentions", () => {
  /** `|` marks the cursor. */
  const find = (marked) => mentionAt(marked.replace("|", ""), marked.indexOf("|"));
  const completed = (marked, path, agent = "Claude Code") => {
    const { text, cursor } = complete(marked.replace("|", ""), find(marked), path, agent);
    return `${text.slice(0, cursor)}|${text.slice(cursor)}`;
  };

  test.each([
    ["@|", ""],
    ["see\n(@src/ca|", "src/ca"],
    ["@ca|rt.js", "ca"],
    ['@"my no|', "my no"],
    ["@my\\ no|", "my no"],
    ["@../../lib|", "lib"],
    ["al@example|", undefined],
    ["@cart.js |", undefined],
    ['@"my notes.md"|', undefined],
    ["|@cart", undefined],
    [`@${"é".repeat(200)}|`, undefined],
    [`x@${"a".repeat(255)}|`, undefined],
  ])("in %j, the search is for %j", (marked, query) => {
    expect(find(marked)?.query).toBe(query);
  });

  test.each(
    [
      ["fix @ca|", "src/cart.js", "fix @src/cart.js |"],
      ["fix @c|art and @b", "src/cart.js", "fix @src/cart.js |and @b"],
      ["is @c|art.j?", "cart.js", "is @cart.js |?"],
      ["@no|", "my notes.md", '@"my notes.md" |'],
      ['@"my |old.md" too', "my notes.md", '@"my notes.md" |too'],
      ['@"my| and @"b c"', "my notes.md", '@"my notes.md" |and @"b c"'],
      ["@no|", "my notes (1).md", "@my\\ notes\\ \\(1\\).md |", "Gemini CLI"],
    ].map(([marked, path, expected, agent]) => ({ marked, path, expected, agent })),
  )("$marked becomes $expected", ({ marked, path, expected, agent }) => {
    expect(completed(marked, path, agent)).toBe(expected);
  });

  test("a path starts at the session's directory, wherever the project's root is", () => {
    expect(relativeTo("/shop", "/shop", "src/a.js")).toBe("src/a.js");
    expect(relativeTo("/shop/src", "/shop", "src/a.js")).toBe("a.js");
    expect(relativeTo("/shop/src/ui", "/shop", "srcs/a.js")).toBe("../../srcs/a.js");
    expect(relativeTo("", "/shop", "a.js")).toBe("/shop/a.js");
  });
});

test("a quick reply is never one character, whatever was typed or stored", () => {
  expect(whyNotSaved(["Go on", " 1 "])).toMatch(/^“1” is too short/);
  expect(whyNotSaved(["Go on", ""])).toBeUndefined();
  expect(usableReplies([" Go on", "Go on", "", "y", "👍", 7, null])).toEqual(["Go on"]);
  expect(usableReplies({})).toEqual([]);
});
