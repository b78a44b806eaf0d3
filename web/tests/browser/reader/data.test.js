// JSON, tables, slides and recordings, as a phone shows them.

import { expect, test } from "vitest";
import { useWorld } from "../harness/index.js";
import {
  backToTerminal,
  goToLine,
  inView,
  naming,
  reads,
  searchFor,
  slides,
  topPage,
} from "./reading.js";

const world = useWorld();

async function open(device, name) {
  await backToTerminal(device);
  await device.tapText(name);
}

test("JSON is formatted exactly, folds, and is searched beyond what is shown", async () => {
  const records = Array.from({ length: 5000 }, (_, n) => `{"n":${n},"tags":["t${n}"]}`);
  const files = {
    "exact.json": '// why\n{"b":12345678901234567890,"1":[1.0,1e400],"b":{"c":"\\u00e9"},}',
    "events.jsonl": `${records[0]}\n{"n": oops\n\n${records.slice(1).join("\n")}\n`,
    "broken.json": '{\n"a": 1\n"b": 2\n}',
  };
  const device = await naming(world, files, {
    printed: [...Object.keys(files), "./exact.json:2 "],
  });
  const page = topPage(device);
  const rows = () => page.locator(".json-row").allTextContents();
  await device.tapText("./exact.json:2");
  await page.locator(".named-line", { hasText: "1e400" }).waitFor();
  await device.press("Formatted");
  await expect
    .poll(async () => (await rows()).join(" "))
    .toBe('// why { "b": 12345678901234567890, "1": [ 1.0, 1e400 ], "b": { "c": "\\u00e9" } }');
  await device.press('"1": [');
  await expect.poll(rows).toContain('"1": [1.0,1e400],2 items');

  await open(device, "events.jsonl");
  await device.sees("5,001 lines");
  expect((await rows())[1]).toBe('{"n": oopsNot formatted: there is text that is not JSON.');
  expect(await page.locator(".json-line").count()).toBe(200);
  await device.press("Search");
  await page.getByRole("textbox", { name: "Search" }).fill("t4321");
  await device.sees("1 of 1");
  await inView(page.locator('[data-line="4324"] .current'));
  await device.press("Done");
  await inView(page.getByText('"t4321"', { exact: true }));
  await device.press("Skip to end");
  await device.sees("t4999");

  await open(device, "broken.json");
  await device.sees("a comma is missing, at line 3, column 1.");
  await reads(device, '"b": 2');
});

test("a table's cells are as in the file, and the last slide has the last number", async () => {
  const device = await naming(world, {
    "said.tsv": 'text\tn\n"Hello" she said\t1\nBye\t2\n',
    "names.csv": "name\nSmith; John\nDoe; Jane\n",
    "gaps.csv": "name,,,\na,b,c,d\n,\ne,f,g,h\n",
    "talk.pdf": slides(..."123456"),
  });
  const page = topPage(device);
  const cells = (rows) => rows.map((row) => [...row.cells].map((it) => it.textContent).join("|"));
  const table = () => page.getByRole("row").evaluateAll(cells);
  await device.tapText("said.tsv");
  await expect.poll(table).toEqual(["#|text|n", '1|"Hello" she said|1', "2|Bye|2"]);

  await open(device, "names.csv");
  await expect.poll(table).toEqual(["#|name", "1|Smith; John", "2|Doe; Jane"]);
  await page.getByLabel("Separator").selectOption("Semicolon");
  await page.getByText("Jane", { exact: true }).waitFor();

  await open(device, "gaps.csv");
  await expect.poll(table).toEqual(["#|name|||", "1|a|b|c|d", "2||||", "3|e|f|g|h"]);
  const sheet = device.page.getByRole("dialog", { name: "Row 3" });
  for (const close of [() => device.page.goBack(), () => device.press("Dismiss")]) {
    await page.getByRole("cell", { name: "e", exact: true }).tap();
    await sheet.waitFor();
    await close();
    await sheet.waitFor({ state: "detached" });
    await expect.poll(() => device.page.evaluate(() => history.state.overlay)).toBeUndefined();
    expect(await table()).toHaveLength(4);
  }
  await device.page.goBack();
  await page.waitFor({ state: "detached" });

  await device.tapText("talk.pdf");
  await device.sees("Page 1 of 6");
  await page.locator("canvas").first().waitFor();
  await page.getByRole("group", { name: "PDF" }).evaluate((box) => box.scrollTo(0, 1e9));
  await device.sees("Page 6 of 6");
});

test("a file too large to hold is rendered from its start, and its search says so", async () => {
  const lines = (write) => Array.from({ length: 9000 }, (_, n) => write(n, "x".repeat(1000)));
  const device = await naming(world, {
    "big.csv": ["name,text", ...lines((n, text) => `row${n},${text}`)].join("\n"),
    "big.jsonl": lines((n, text) => `{"row${n}":"${text}"}`).join("\n"),
  });
  await device.tapText("big.csv");
  await device.press("Source");
  await goToLine(device, "8900");
  await reads(device, "row8898,");
  await device.page.waitForFunction(() => /"topLine":88\d\d/.test(history.state.reader.pages));
  await device.press("Table");
  await device.sees("Only 8.4 MB of");
  await topPage(device).getByRole("cell", { name: "row0", exact: true }).waitFor();

  await open(device, "big.jsonl");
  await device.sees("Only 8.4 MB of");
  await device.press("Search");
  await searchFor(device, "row8999");
  await device.sees("None here");
});

/** Silence, at 8,000 samples of one byte a second. */
function wav(seconds) {
  const file = Buffer.alloc(44 + seconds * 8000, 128);
  file.write("RIFF....WAVEfmt ");
  file.write("data", 36);
  const fields = { 4: file.length - 8, 16: 16, 20: 0x10001, 24: 8000, 28: 8000, 32: 0x80001 };
  for (const [at, value] of Object.entries({ ...fields, 40: file.length - 44 })) {
    file.writeUInt32LE(value, Number(at));
  }
  return file;
}

/** Runs in the page. */
async function recordWebm() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 160, height: 90 });
  const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: "video/webm;codecs=vp8" });
  const parts = [];
  recorder.ondataavailable = ({ data }) => data.size && parts.push(data);
  recorder.start(50);
  for (let frame = 0; parts.length < 4; frame++) {
    canvas.getContext("2d").fillRect(frame % 160, 0, 1, 90);
    await new Promise(requestAnimationFrame);
  }
  recorder.stop();
  await new Promise((resolve) => (recorder.onstop = resolve));
  return [...new Uint8Array(await new Blob(parts).arrayBuffer())];
}

test("video and sound play, a large one waits for a tap, and an unknown codec is named", async () => {
  const files = { "run.webm": null, "odd.webm": null, "beep.wav": wav(2), "long.wav": wav(2100) };
  const device = await naming(world, files);
  const webm = Buffer.from(await device.page.evaluate(recordWebm));
  world.machine.write("run.webm", webm);
  webm.write("V_XYZ", webm.indexOf("V_VP8"));
  world.machine.write("odd.webm", webm);
  const page = topPage(device);

  await device.tapText("run.webm");
  const video = page.locator("video");
  await expect.poll(() => video.evaluate((it) => [it.videoWidth, it.paused])).toEqual([160, true]);
  await video.evaluate((it) => it.play());
  await expect.poll(() => video.evaluate((it) => it.ended)).toBe(true);

  await open(device, "beep.wav");
  await expect.poll(() => page.locator("audio").evaluate((it) => it.duration)).toBe(2);
  await open(device, "long.wav");
  await device.sees("A large recording");
  await open(device, "odd.webm");
  await device.sees("This browser lacks its codec");
  await Promise.all([device.page.waitForEvent("download"), device.press("Download")]);
});
