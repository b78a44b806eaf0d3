import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { expect, test } from "vitest";
import { until, useWorld } from "../harness/index.js";
import {
  backToTerminal,
  naming,
  numbered,
  pdf,
  picture,
  reads,
  showsLine,
  topPage,
  wireOf,
} from "./reading.js";

const world = useWorld();
const SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"><circle r="9"/></svg>';
const widthOf = (image) => image.evaluate((element) => element.naturalWidth);

test("Markdown is rendered, with its local images and links", async () => {
  const plan = `# Plan\r\n\r\n| Step | State |\r\n|---|---|\r\n| build | done |

- [x] one\n- [ ] two\n\n\`\`\`js\nconst a = 1;\n\`\`\`

![chart](img/my%20chart.png) ![logo](../logo.svg) ![lost](nowhere.png)

[the code](../src/a.txt#L40), \`src/a.txt:70\` and [the end](#last-part), [unwritten]()
${"\ntext\n".repeat(60)}\n## Last part\n`;
  const files = {
    "docs/plan.md": `\ufeff${plan}`,
    "docs/img/my chart.png": picture(40, 30),
    "logo.svg": SVG,
    "src/a.txt": numbered(99),
  };
  const device = await naming(world, files);
  await device.tapText("plan.md");
  const page = topPage(device);
  await page.getByRole("heading", { name: "Plan", exact: true, level: 1 }).waitFor();
  await page.getByRole("cell", { name: "build" }).waitFor();
  expect(
    await page.getByRole("checkbox").evaluateAll((all) => all.map((box) => box.checked)),
  ).toEqual([true, false]);
  await page.locator(".tok-keyword", { hasText: "const" }).waitFor();
  await expect.poll(() => widthOf(page.getByAltText("chart"))).toBe(40);
  await expect.poll(() => widthOf(page.getByAltText("logo"))).toBe(30);
  await device.sees("lost (could not be loaded)");
  // An empty address would be a link to the app itself.
  expect(await page.getByText("unwritten", { exact: true }).getAttribute("href")).toBeNull();

  for (const [link, line] of [
    ["the code", 40],
    ["src/a.txt:70", 70],
  ]) {
    await device.press(link);
    await showsLine(device, `line ${line}`);
    await device.page.goBack();
  }
  await device.press("the end");
  await expect
    .poll(async () => (await page.getByText("Last part").boundingBox()).y)
    .toBeLessThan(844);
  await device.press("Source");
  await reads(device, "# Plan");
});

test("a file or a name full of markup runs nothing and fetches nothing", async () => {
  const bait = `${world.relay.url}/bait`;
  const run = "window.ran=1";
  const markup = `<script>${run}</script><img src=x onerror="${run}"><img src="${bait}" srcset="${bait} 2x">
<style>@import "${bait}";</style><p style="background:url(${bait})" class="reader" id="wire">styled</p>
<iframe src="${bait}"></iframe><video poster="${bait}"></video><input type=image src="${bait}">
<form action="${bait}"><button>send</button></form><svg><image href="${bait}"/></svg>

[script](javascript:${run}) <a href=" JaVaScRiPt:${run}//.a:">again</a> ![tracker](${bait}) ![near](/bait)`;
  const name = `<img src=x onerror=${run}>\nà.txt`;
  const device = await naming(
    world,
    {
      "evil/a.md": markup,
      "evil/a.html": markup,
      "evil/a.csv": `h,i\n"${markup.replaceAll('"', "'")}",2`,
      "evil/a.svg": SVG.replace("<circle", `<script>${run}</script><image href="${bait}"/><circle`),
      [`evil/${name}`]: "named oddly",
    },
    { printed: ["evil/a.md evil/a.html:1", "evil/a.csv evil/a.svg", "./evil"] },
  );
  const requested = [];
  device.page.on("request", (request) => requested.push(request.url()));

  await device.tapText("a.md");
  await device.sees("tracker (remote, not loaded)");
  await topPage(device)
    .locator("a", { hasText: /^script$/ })
    .tap();
  expect(
    await device.page
      .locator(".markdown :is([onerror], [style], [id], .reader, [href*=script i], button, input)")
      .count(),
  ).toBe(0);
  for (const [file, shown] of [
    ["a.html", ".cm-line"],
    ["a.csv", "td"],
    ["a.svg", "img[src^='data:'][style]"],
  ]) {
    await backToTerminal(device);
    await device.tapText(file);
    await topPage(device).locator(shown).first().waitFor();
  }
  await backToTerminal(device);
  await device.tapText("./evil");
  await topPage(device).getByText(name.replace("\n", "␊")).tap();
  await reads(device, "named oddly");

  // Chromium reports a handler even in the sanitiser's inert document, where it could never run.
  device.errors = device.errors.filter((error) => !error.includes("inline event handler"));
  expect(await device.page.evaluate(() => window.ran)).toBeUndefined();
  expect(requested.filter((url) => /^https?:.*\/(bait|x)$/.test(url))).toEqual([]);
});

test("an image zooms by pinching, and a large one waits for a tap", async () => {
  const device = await naming(world, {
    "small.png": picture(400, 300),
    "large.png": picture(1100, 1000),
  });
  const image = topPage(device).getByRole("img");
  await device.tapText("small.png");
  await device.sees("400 × 300");
  const { width } = await image.boundingBox();
  const fingers = (gap) => [-gap, gap].map((x, id) => ({ x: 195 + x, y: 420, id }));
  await device.fingers("touchStart", fingers(40));
  for (const gap of [80, 120]) await device.fingers("touchMove", fingers(gap));
  await device.fingers("touchEnd", []);
  await expect.poll(async () => (await image.boundingBox()).width / width).toBeCloseTo(3, 1);
  expect((await image.boundingBox()).x).toBeCloseTo(195 - 1.5 * width, -1);

  await backToTerminal(device);
  await device.tapText("large.png");
  await device.sees("Showing it fetches 4.4 MB.");
  await device.press("Show it");
  await device.sees("1100 × 1000");
});

test("a PDF is drawn page by page, and a table scrolls to its last row", async () => {
  const rows = Array.from({ length: 20_000 }, (_, index) => `item ${index + 1};"a; b\r\nc"\r\n`);
  const device = await naming(world, {
    "report.pdf": pdf("First page", "Two", "Three", "Four", "Five", "Last page"),
    "broken.pdf": "%PDF-1.4\n\0\0\0",
    "stock.CSV": `\ufeffname;note\r\n${rows.join("")}`,
  });
  const toBottom = (name) =>
    device.page.getByRole("group", { name }).evaluate((box) => box.scrollTo(0, 1e9));
  await device.tapText("report.pdf");
  await device.sees("First page");
  const painted = (canvas) => [
    ...canvas.getContext("2d").getImageData(canvas.width / 3, canvas.height / 4, 1, 1).data,
  ];
  expect(await topPage(device).locator("canvas").first().evaluate(painted)).toEqual([
    230, 153, 51, 255,
  ]);
  await toBottom("PDF");
  await device.sees("Last page");
  await expect.poll(() => topPage(device).getByText("First page").count()).toBe(0);

  await backToTerminal(device);
  await device.tapText("broken.pdf");
  await device.sees("This PDF could not be opened.");

  await backToTerminal(device);
  await device.tapText("stock.CSV");
  await device.sees("20,000 rows");
  expect(await topPage(device).locator("thead th").allTextContents()).toEqual([
    "#",
    "name",
    "note",
  ]);
  await toBottom("Table");
  await device.page.getByRole("cell", { name: "item 20000" }).tap();
  expect(await device.page.getByRole("definition").allTextContents()).toEqual([
    "item 20000",
    "a; b\nc",
  ]);
});

test("any file can be downloaded or shared, and a download can be cancelled", async () => {
  const bytes = Buffer.concat([Buffer.alloc(64), picture(300, 300)]);
  fs.truncateSync(world.machine.write("endless.bin", "\0"), 2 ** 33);
  const device = await naming(world, { "data é.bin": bytes, "endless.bin": null });
  await device.tapText("é.bin");
  const [download] = await Promise.all([
    device.page.waitForEvent("download"),
    device.press("Download"),
  ]);
  expect(download.suggestedFilename()).toBe("data é.bin");
  expect(fs.readFileSync(await download.path()).equals(bytes)).toBe(true);

  // Chromium on Linux has no share sheet, so this stands in for the phone's.
  await device.page.evaluate(() => {
    navigator.canShare = () => true;
    navigator.share = async ({ files: [{ name, size }] }) => (window.shared = { name, size });
    Object.defineProperty(navigator, "userActivation", { value: { isActive: false } });
  });
  await device.press("File actions");
  await device.press("Share");
  await device.sees("The file is ready.");
  await device.press("Share");
  expect(await device.page.evaluate(() => window.shared)).toEqual({
    name: "data é.bin",
    size: bytes.length,
  });

  await backToTerminal(device);
  await device.tapText("endless.bin");
  await device.press("Download");
  await device.sees(/[kM]B of 8.6 GB/);
  await device.press("Cancel");
  await until(async () => (await wireOf(device, "cancel")).length > 0);
  expect(await topPage(device).getByRole("progressbar").count()).toBe(0);
});

test("an installed iOS app saves by the share sheet, and an old one says what PDFs need", async () => {
  const device = await naming(world, { "paper.pdf": "%PDF-1.4\n" });
  await device.page.addInitScript(() => {
    delete Promise.withResolvers;
    Object.assign(navigator, { standalone: true, canShare: () => true });
    navigator.share = async ({ files }) => void (window.shared = files[0].name);
  });
  await device.page.reload();
  await device.tapText("paper.pdf");
  await device.sees("PDFs need iOS 17.4");
  await device.press("Download");
  await expect.poll(() => device.page.evaluate(() => window.shared)).toBe("paper.pdf");
});

test("a refusal is a sentence", async () => {
  execFileSync("mkfifo", [`${world.machine.home}/queue.fifo`]);
  const link = `\x1b]8;;file://${world.machine.home}/absent.txt\x1b\\the-notes\x1b]8;;\x1b\\`;
  const device = await naming(world, {}, { printed: ["queue.fifo", link] });
  const alert = topPage(device).getByRole("alert");
  await device.tapText("queue.fifo");
  await expect.poll(() => alert.textContent()).toMatch(/queue\.fifo.* is .*\./);
  await backToTerminal(device);
  await device.tapText("the-notes");
  await expect.poll(() => alert.textContent()).toMatch(/Not found.*absent\.txt/);
  world.machine.write("absent.txt", "here now");
  await device.press("Try again");
  await reads(device, "here now");
});
