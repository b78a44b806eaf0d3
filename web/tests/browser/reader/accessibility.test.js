import axe from "axe-core";
import { expect, test } from "vitest";
import { SMALL_PHONE, useWorld } from "../harness/index.js";
import { backToTerminal, naming, pdf, picture, searchFor, topPage } from "./reading.js";

const world = useWorld();

/** Runs in the page. Links within prose are as tall as their line. */
async function faults() {
  const { violations } = await window.axe.run(".reader", { resultTypes: ["violations"] });
  const small = [...document.querySelectorAll(".reader :is(button, .field)")].filter((control) => {
    const { width, height, right } = control.getBoundingClientRect();
    return Math.min(width, height) < 43.9 || right > innerWidth;
  });
  return [
    ...violations
      .filter(({ impact }) => ["serious", "critical"].includes(impact))
      .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    ...small.map(({ outerHTML }) => `small or cut off: ${outerHTML}`),
  ];
}

test("on a small phone, no viewer has a serious axe finding or a target under 44px", async () => {
  const viewers = {
    "code.js": ['// a\nconst a = f("b", 1);\n', ".tok-keyword"],
    "plan.md": [
      "# A\n\n- [x] [b](code.js)\n\n| c |\n|---|\n| d |\n\n```mermaid\ngraph LR\nA\n```",
      "figure",
    ],
    "stock.csv": ["a,b\n1,2\n", "td"],
    "data.json": ['{"a": [1, "b"]}', ".json-string"],
    "chart.png": [picture(9, 9), "img[style]"],
    "paper.pdf": [pdf("a"), "canvas"],
    "data.bin": [Buffer.alloc(9), "h3"],
  };
  const files = Object.fromEntries(Object.entries(viewers).map(([name, [data]]) => [name, data]));
  const device = await naming(world, files, { options: { ...SMALL_PHONE, colorScheme: "dark" } });
  await device.page.evaluate(axe.source);
  const check = async (name, shown) => {
    await topPage(device).locator(shown).first().waitFor();
    expect.soft(await device.page.evaluate(faults), name).toEqual([]);
  };

  for (const [name, [, shown]] of Object.entries(viewers)) {
    await device.tapText(name);
    await check(name, shown);
    if (name === "plan.md") await device.press("Source").then(() => check("source", ".cm-line"));
    if (name === "code.js") {
      await device.press("Search");
      await searchFor(device, "const");
      await device.press("List");
      await check("search", "div.match-row");
    }
    await backToTerminal(device);
  }
  await device.press("Files");
  await check("files", ".file-row");
});
