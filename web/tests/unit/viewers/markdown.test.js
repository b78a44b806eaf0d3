import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { modelMarkdownToHtml } from "../../../src/ui/viewers/content/model-markdown";
import { checkLimits } from "../../../src/ui/viewers/diagram/limits";
import { findSpans } from "../../../src/ui/viewers/find";
import { markdownToHtml } from "../../../src/ui/viewers/markdown/parse";

const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"' };
const textOf = (html) =>
  html
    .replace(/<[^>]*>/g, "")
    .replace(/&(#?)(\w+);/g, (_, code, name) =>
      code ? String.fromCharCode(name) : ENTITIES[name],
    );
const tagsOf = (html) => [...html.matchAll(/<(\w+)/g)].map(([, name]) => name).join(" ");
const formulasOf = (source) =>
  [...markdownToHtml(source).matchAll(/language-(?:display)?math">([^<]*)/g)].map(([, tex]) =>
    textOf(tex).trim(),
  );

test.each([
  "Change the <title> of each page",
  "<title> comes first",
  "Vec<String>, Box<U>, Option<A> and HashMap<K, V>",
  "build/<target>/x, <input>, <table> and <img>",
  "<summary> goes here",
  "a <script> and then <b",
  "<script>",
  "<textarea>",
  "<style>",
  "<plaintext> <xmp> <template> <select> <svg> <?php <![CDATA[ <!DOCTYPE",
  "an unclosed <!-- comment",
  "<!-- unclosed",
  "if a<b and c>d, or </div>",
  'Use <a href="x"> for links',
])("%j is text, and so is what follows", (line) => {
  for (const toHtml of [markdownToHtml, modelMarkdownToHtml]) {
    const html = toHtml(`${line}\n\n**after**`);
    expect(
      textOf(html)
        .replace(/\s+/g, " ")
        .trim()
        .replace(/ ?after/, ""),
    ).toBe(line);
    expect(tagsOf(html)).toMatch(/^(p )?p strong$/);
  }
});

test.each([
  ["<details><summary>More</summary>\n\n*a*\n\n</details>", "details summary p em"],
  ["<kbd>Ctrl</kbd> Vec<b> <B>bold</B><br>", "p kbd B br"],
  ['<p align="center">\n<img src="a.png">', "p img"],
  ["<table><tr><td>a<td>b</table>", "table tr td td"],
  ['<a name="x">\n\n# Title', "a h1"],
  ["<script>\na * b * c\n</script>", "pre code"],
  ["> [!warning]\n> Careful", "blockquote p strong p"],
])("%j is rendered", (source, tags) => {
  expect(tagsOf(markdownToHtml(source))).toBe(tags);
});

test.each([
  "<!-- needle -->",
  "<div><iframe>needle</iframe></div>",
  "[TODO]: needle",
  "[open](vscode://needle)",
  "[a]\n\n[a]: first\n[a]: needle",
  "| a |\n|---|\n| b | needle |",
  "```js needle\n```",
  "[^unused]: needle",
  "a[^1]\n\n[^1]: one\n[^1]: needle",
  "a[^needle]",
  "---\n# comment\ntitle: needle\n...",
  '+++\ntitle = "needle"\n+++\n',
  "> [!NOTE] needle",
])("%j loses no word", (source) => {
  expect(textOf(markdownToHtml(source))).toContain("needle");
});

test("no mix of marks loses a word", () => {
  const marks =
    `<title> </title> <script> </script> <textarea> <!-- --> <b> </b> <details> </details>
    <table> <td> </table> <pre> $ $$ \` * > - | # [^1] [^1]: --- ~~~`.split(/\s+/);
  const mark = fc.constantFrom(...marks, "\n", "\n\n", "\n    ", "\n|---|\n");
  fc.assert(
    fc.property(fc.array(fc.tuple(mark, mark), { maxLength: 12 }), (pairs) => {
      const source = pairs.map((pair, index) => `${pair.join("")} , w${index}w `).join("");
      const html = markdownToHtml(source);
      pairs.forEach((_, index) => expect(textOf(html)).toContain(`w${index}w`));
      expect(html).not.toMatch(/<(title|script|textarea|!)|\0/);
    }),
    { seed: 5, numRuns: 2000 },
  );
});

test("front matter is set apart, but a rule is not taken for it", () => {
  expect(markdownToHtml("---\r\ntitle: a\r\n---\r\n# B")).toMatch(
    /^<div class="front-matter">.*<h1/s,
  );
  expect(tagsOf(markdownToHtml("---\n\nText\n\n---\n"))).toBe("hr p hr");
});

test("footnotes are numbered by their first use, and keep their paragraphs", () => {
  const html = markdownToHtml("x[^b] y[^A]\n[^a]: one\nmore\n\n    two\n[^b]: three\n\nend");
  expect(
    textOf(html)
      .match(/[\w[\]]+/g)
      .join(" "),
  ).toBe("x[1] y[2] end three one more two");
});

test.each([
  ["$a_1 * b_2 * c$, ($x$) and $`y`$.", ["a_1 * b_2 * c", "x", "y"]],
  ["Sum:\n$$\na\n- b\n=\n$$\nthen $$c$$.", ["a\n- b\n=", "c"]],
  ["```math\na\n```\n\\[\nb\n\\]", ["a", "b"]],
  ["\\begin{align}\na \\\\ b\n\\end{align}", ["\\begin{align}\na \\\\ b\n\\end{align}"]],
  ["$5 and $10, $5-$10, US$5 or 9$", []],
  ["$HOME/$USER ${a}${b} $PATH:$(pwd)", []],
  ["kill $$ or echo $$", []],
  ["\\$x$ and `$y$`", []],
])("the formulas of %j", (source, formulas) => {
  expect(formulasOf(source)).toEqual(formulas);
});

test.each([
  [">".repeat(50_000), /more than 32 levels/],
  ["- ".repeat(20_000) + "a", /more than 32 levels/],
  [`${"*".repeat(5000)}a${"*".repeat(5000)}`, /more than 32 levels/],
  ["<div>".repeat(5000) + "</div>".repeat(5000), /more than 100 tags/],
])("deep nesting meets a limit (%#)", (source, limit) => {
  expect(() => markdownToHtml(source)).toThrow(limit);
});

test.each([
  ["block\nspace:3000000", /100 columns/],
  ['packet-beta\n0-99999999: "x"', /10000 bits/],
  [`graph TD\n${"a & ".repeat(2000)}b`, /400 statements/],
  [`pie title ${"a".repeat(30_000)}`, /20000 characters/],
])("a huge diagram meets a limit (%#)", (source, limit) => {
  expect(() => checkLimits(source)).toThrow(limit);
  expect(() => checkLimits('block\ncolumns 3\na["host:8080 "]:2')).not.toThrow();
});

test("a long paragraph gets less time than the document", () => {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => (now += 0.1));
  onTestFinished(() => clock.mockRestore());
  const words = "*word* ".repeat(500);
  expect(() => markdownToHtml(`${words}\n\n`.repeat(10))).not.toThrow();
  expect(() => markdownToHtml(`${words}\n`.repeat(10))).toThrow("A paragraph takes too long");
});

test("a table that would be padded to millions of cells is shown as written", () => {
  const source = `${"|a".repeat(3000)}\n${"|-".repeat(3000)}\n${"x\n".repeat(3000)}`;
  expect(tagsOf(markdownToHtml(source))).toBe("pre code");
});

test.each([
  ["Go go GO", "go", 3],
  ["Go go GO", "Go", 1],
  ["one\n  two", "one two", 1],
  ['{"a":1}', '"a": 1', 1],
  ["cafe\u0301 caf\u00e9", "caf\u00e9", 2],
  ["a.b axb (", "a.b", 1],
])("%j holds %j %d times", (text, query, count) => {
  expect(findSpans(text, query)).toHaveLength(count);
});
