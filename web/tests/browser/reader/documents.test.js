// Markdown and notebooks, as a phone shows them.

import { expect, test } from "vitest";
import { useWorld } from "../harness/index.js";
import { backToTerminal, inView, naming, picture, reads, searchFor, topPage } from "./reading.js";

const world = useWorld();
const FILLER = "\nSome text.\n".repeat(40);
const fence = (language, text) => `\n\`\`\`${language}\n${text}\n\`\`\`\n`;
const STEPS = Array.from({ length: 9 }, (_, index) => `S${index}[Step number ${index}]`);
const WIDE = fence("mermaid", `flowchart LR\n${STEPS.join(" --> ")} --> V["Vec<String>"]`);
const svgOf = async (image) => decodeURIComponent(await image.getAttribute("src"));
const widthOf = async (locator) => (await locator.boundingBox()).width;

function requestsOf({ page }) {
  const urls = [];
  page.context().on("request", (request) => urls.push(request.url()));
  return urls;
}

test("Markdown keeps every word, and has sections, footnotes, an outline and a search", async () => {
  const device = await naming(world, {
    "plan.md": `---\nowner: Ada\n---\n# Plan
Change the <title> of each page, use Vec<String> in build/<target>/x, and press <kbd>Esc</kbd>.
A <textarea> costs $5 and $10.[^cost] An unclosed <!-- hides nothing.

> [!WARNING]\n> Mind the step.

[rollout](design.md#rollout), [date](design.md#2024-05), [named](#title), [lost](#nowhere)
${FILLER}\n<a name="title"></a>The named place.\n${FILLER}
## Hidden things\n<details><summary>More</summary>\n\nA *needle* in\nhay.\n\n</details>
${FILLER}${fence("js", 'const a = "needle in hay";')}\n[^cost]: Before tax.`,
    "design.md": `# Design\n${FILLER}\n## 2024-05\n${FILLER}\n## Rollout\n${FILLER}`,
    "deep.md": `${">".repeat(5000)} the core`,
  });
  const requests = requestsOf(device);
  const page = topPage(device);
  await device.tapText("plan.md");
  await device.sees(
    "the <title> of each page, use Vec<String> in build/<target>/x, and press Esc.",
  );
  await device.sees("A <textarea> costs $5 and $10.[1] An unclosed <!-- hides nothing.");
  await device.sees("owner: Ada");
  expect(await page.locator("kbd").textContent()).toBe("Esc");
  expect(await page.locator(".alert-warning > p").allTextContents()).toEqual([
    "Warning",
    "Mind the step.",
  ]);

  for (const [link, name] of [
    ["rollout", "Rollout"],
    ["date", "2024-05"],
  ]) {
    await device.press(link);
    await inView(page.getByRole("heading", { name }));
    await device.page.goBack();
  }
  await device.press("lost");
  await device.sees("This document has no section “nowhere”.");
  await device.press("named");
  await inView(page.getByText("The named place."));
  await device.press("[1]");
  await inView(page.getByText("Before tax."));
  await page.getByTitle("Back to the text").tap();
  await inView(page.getByRole("link", { name: "[1]" }));

  await device.press("Search");
  await page.getByRole("textbox", { name: "Search" }).fill("needle in hay");
  await device.sees("1 of 2");
  await inView(page.locator("details em .current"));
  await device.press("Next match");
  await device.sees("2 of 2");
  // The match outlasts the colouring of its block.
  await inView(page.locator(".tok-string .current"));
  await device.press("Done");
  expect(await page.locator("mark").count()).toBe(0);

  await device.press("Outline");
  await device.press("Plan");
  await inView(page.getByRole("heading", { name: "Plan", exact: true }));
  expect(requests.filter((url) => /mermaid|katex|worker-/i.test(url))).toEqual([]);

  await backToTerminal(device);
  await device.tapText("deep.md");
  await device.sees("This is nested more than 32 levels deep.");
  await reads(device, ">>>>");
});

test("diagrams and formulas are drawn, or say why not, and fetch nothing", async () => {
  const bait = `${world.relay.url}/bait`;
  const loosened = `%%{init: {"securityLevel": "loose", "themeCSS": "*{fill:url(${bait})}"}}%%`;
  const device = await naming(world, {
    "design.md": `${WIDE}\nSo $e^{i\\pi}$, but $\\nope$ and $\\href{${bait}}{x}$.
\n$$\n\\def\\half{\\frac12}\n$$\n${fence("math", "\\half + \\sqrt{x}")}
${fence("mermaid", `${loosened}\nflowchart TD\nA["<img src='${bait}' onerror='top.ran=1'>"]\nclick A "${bait}"`)}
${fence("mermaid", `flowchart TD\nA@{ img: "${bait}" }`)}
${fence("mermaid", "flowchart TD\nA --> [")}${fence("mermaid", `graph TD\n${"A-->B\n".repeat(999)}`)}`,
  });
  const answered = [];
  device.page.on("response", (response) => answered.push(response.url()));
  const page = topPage(device);
  await device.tapText("design.md");
  const diagrams = page.getByRole("article").getByAltText("Diagram");
  // They are drawn in any order.
  await diagrams.nth(1).waitFor();
  const light = await svgOf(diagrams.first());
  expect(light.replace(/<[^>]*>/g, "")).toMatch(/Step number 8.*Vec&lt;String&gt;/);

  await page.locator(".katex-display .sqrt").waitFor();
  expect(await page.locator("mfrac").count()).toBe(1);
  await device.sees("This formula can't be drawn: Undefined control sequence: \\nope");
  await device.sees("This diagram can't be drawn. Parse error on line 2.");
  await device.sees("This diagram can't be drawn. It has more than 400 statements.");
  expect(await svgOf(diagrams.nth(1))).not.toMatch(/<img|fill:url\(http/);
  expect(await page.getByRole("article").getByRole("link").count()).toBe(0);
  expect(await device.page.evaluate(() => window.ran)).toBeUndefined();
  expect(answered.filter((url) => url.includes("bait"))).toEqual([]);
  // The frame in which Mermaid runs has refused the picture.
  device.errors = device.errors.filter((error) => !error.includes(bait));

  await device.page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(() => svgOf(diagrams.first())).not.toBe(light);
  expect(await widthOf(diagrams.first())).toBeLessThan(390);
  await diagrams.first().tap();
  const enlarged = device.page.getByRole("dialog").getByRole("img");
  await expect.poll(() => widthOf(enlarged)).toBeGreaterThan(1500);
  await device.page.goBack();
  await enlarged.waitFor({ state: "detached" });
  await inView(diagrams.first());
});

test("a notebook shows its cells and outputs, and names what it can't show", async () => {
  const png = picture(40, 30).toString("base64");
  const result = (data) => ({ output_type: "display_data", data });
  const stream = (text) => ({ output_type: "stream", name: "stdout", text });
  const outputs = [
    stream(["\x1b[31mred\x1b[0m\n", "10%\r"]),
    stream("100%\r\x1b[0m\n"),
    result({ "image/png": `${png}\n`, "text/plain": "<Figure>" }),
    result({
      "image/svg+xml": ['<svg xmlns="http://www.w3.org/2000/svg" width="25" height="9"/>'],
      "text/plain": "<Graph>",
    }),
    result({
      "text/html": `<div><style>td {color: red}</style><table class="dataframe"><tr>
<td onclick="window.ran=1">1.50</td></tr></table><script>window.ran=1</script></div>`,
    }),
    result({ "text/latex": "$\\displaystyle \\sqrt{2}$", "text/plain": "sqrt(2)" }),
    result({ "application/vnd.plotly.v1+json": {}, "text/html": "<script>window.ran=1</script>" }),
    { output_type: "error", traceback: ["\x1b[0;31mKeyError\x1b[0m: 'x'", "in <module>"] },
  ];
  const attachments = { "a b.png": { "image/png": png } };
  const cells = [
    {
      cell_type: "markdown",
      source: ["# Study\n", "![pasted](attachment:a%20b.png)"],
      attachments,
    },
    { cell_type: "code", execution_count: 7, source: "import os", outputs },
    { cell_type: "code", source: "", outputs: Array(1001).fill(stream("")) },
  ];
  const notebook = JSON.stringify({ cells, nbformat: 4 }, null, 1);
  const device = await naming(world, {
    "study.ipynb": notebook,
    "cut.ipynb": notebook.slice(0, 60),
  });
  const page = topPage(device);
  await device.tapText("study.ipynb");
  await page.getByRole("heading", { name: "Study", exact: true }).waitFor();
  await page.locator(".tok-keyword", { hasText: "import" }).waitFor();
  await page.locator(".katex .sqrt").waitFor();
  expect(await page.locator(".notebook-text").allTextContents()).toEqual([
    "red\n100%",
    "KeyError: 'x'\nin <module>",
    "",
  ]);
  const colour = (element) => getComputedStyle(element).color;
  expect(await page.getByText("red", { exact: true }).evaluate(colour)).toBe("rgb(182, 47, 42)");
  const sizes = (images) => images.map(({ alt, naturalWidth }) => `${alt} ${naturalWidth}`);
  await expect
    .poll(() => page.locator("article img").evaluateAll(sizes))
    .toEqual(["pasted 40", "<Figure> 40", "<Graph> 25"]);
  await page.getByRole("cell", { name: "1.50" }).tap();
  expect((await page.locator(".notebook-html").textContent()).trim()).toBe("1.50");
  await device.sees("This output can't be shown: application/vnd.plotly.v1+json, text/html.");
  expect(await device.page.evaluate(() => window.ran)).toBeUndefined();
  // Chromium reports a handler even in the sanitiser's inert document, where it could never run.
  device.errors = device.errors.filter((error) => !error.includes("inline event handler"));
  await device.press("Search");
  await searchFor(device, "absent");
  await device.sees("None here");

  await backToTerminal(device);
  await device.tapText("cut.ipynb");
  await device.sees(/This notebook is damaged: .* at line 5\./);
  await reads(device, '"cells"');
});
