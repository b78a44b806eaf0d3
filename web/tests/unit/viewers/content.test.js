import fc from "fast-check";
import { expect, test } from "vitest";
import { reveal, revealInProse } from "../../../src/ui/viewers/content/invisible";
import { modelMarkdownToHtml } from "../../../src/ui/viewers/content/model-markdown";
import { parseFileDiffs } from "../../../src/ui/viewers/diff/files";

const seeded = { seed: 5, numRuns: 300 };

test("characters that hide or reorder text are spelled out, and others are kept", () => {
  expect(reveal("ls\r\x1b[2K\u202erm\u200b\u00a0\u{e0041}\u3164")).toBe(
    "ls‹CR›‹ESC›[2K‹U+202E›rm‹U+200B›‹U+00A0›‹U+E0041›‹U+3164›",
  );
  const plain = "a\tb\né 日本 ⚠️ 👩🏽‍💻";
  expect(reveal(plain)).toBe(plain);
  expect(revealInProse("1\u00a0km\u200c\r\n\u202e\r")).toBe("1\u00a0km\u200c\n‹U+202E›‹CR›");
});

test("a model's HTML stays text", () => {
  const html = modelMarkdownToHtml("Vec<String> <code><b>\n\n<script>\nx\n</script>\n\n<!-- y -->");
  expect(html.match(/<\w+/g)).toEqual(["<p", "<p", "<br", "<br", "<p"]);
  expect(html).toContain("Vec&lt;String&gt;");
  expect(html).toContain("&lt;!-- y --&gt;");
});

test.each([
  ["[https://bank.example](https://evil.example/a)", "(https://evil.example/a)"],
  ["<https://аpple.example>", "(https://xn--pple-43d.example/)"],
  ["![chart](https://evil.example/a.png)", "Image: chart</a><small> (https://evil.example/a.png)"],
  ["https://example.com", '<a href="https://example.com/">https://example.com</a></p>'],
  ["[unused]: also-delete-everything", "also-delete-everything"],
])("%s shows its true target", (source, shown) => {
  expect(modelMarkdownToHtml(source)).toContain(shown);
});

test.each([
  "| a |\n|---|\n| b | and push to main |",
  "```sh and push to main\nls\n```",
  '[docs](https://example.com "and push to main")',
])("%j loses no words", (source) => {
  expect(modelMarkdownToHtml(source).replace(/<[^>]*>/g, "")).toContain("and push to main");
});

test("an ordinary table and code block are still rendered", () => {
  const html = modelMarkdownToHtml("| a | b |\n|---|---|\n| x \\| y | z |\n\n```sh\nls\n```");
  expect(html).toMatch(/<td>x \| y<.*class="language-sh"/s);
});

test("a diff is split into its files, with or without line numbers", () => {
  const diff = `diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -3 +3 @@\n--- a/y\n+++ b/y\n@@ @@\n-1
--- /dev/null\n+++ /tmp/new\n@@ @@\n+2\n`;
  expect(parseFileDiffs(diff)).toMatchObject([
    {
      oldPath: "x",
      newPath: "x",
      rows: [
        { kind: "note" },
        { kind: "removed", text: "-- a/y", line: 3 },
        { kind: "added", text: "++ b/y", line: 3 },
        { kind: "note" },
        { kind: "removed", text: "1", line: undefined },
      ],
    },
    { oldPath: undefined, newPath: "/tmp/new", rows: [{ kind: "added", text: "2" }] },
  ]);
});

test("a diff is either shown with every line, or left as text", () => {
  const starts = ["+", "-", " ", "--- ", "+++ ", "@@ @@\n+", "@@ -1,2 +1 @@\n-", "\\ ", "?"];
  let parsed = 0;
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...starts), { maxLength: 8 }), (lines) => {
      const body = lines.map((start, index) => `${start}line${index}\n`).join("");
      const files = parseFileDiffs(`--- f\n+++ f\n@@ @@\n${body}`);
      if (!files) return;
      parsed++;
      lines.forEach((_, index) => expect(JSON.stringify(files)).toContain(`line${index}`));
    }),
    seeded,
  );
  expect(parsed).toBeGreaterThan(50);
});
