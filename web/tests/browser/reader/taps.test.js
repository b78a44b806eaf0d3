import { expect, test } from "vitest";
import { DESKTOP, until, useWorld } from "../harness/index.js";
import {
  backToTerminal,
  clearWire,
  naming,
  numbered,
  reads,
  showsLine,
  topPage,
  wireOf,
} from "./reading.js";

const world = useWorld();

async function isUnderlined(device, text) {
  const point = await device.pointAt(text);
  return device.page
    .locator(".path-underlines > span")
    .evaluateAll(
      (lines, { x, y }) =>
        lines
          .map((line) => line.getBoundingClientRect())
          .some((box) => box.left < x && x < box.right && box.top < y && y < box.bottom),
      point,
    );
}

test("paths in view that exist are underlined, and a tap is then one request", async () => {
  const many = Array.from({ length: 120 }, (_, index) => `far/${index}.txt near/${index}.txt`);
  const printed = [...many, "字字 src/here.rs:40 src/gone.rs"];
  const device = await naming(world, { "src/here.rs": numbered(90) }, { printed });
  await until(() => isUnderlined(device, "here.rs"));
  expect(await isUnderlined(device, "gone.rs")).toBe(false);
  const pathsOf = ({ names }) => names.map(({ path }) => path);
  const asked = (await wireOf(device, "locateNames")).map(pathsOf);
  expect(Math.max(...asked.map((paths) => paths.length))).toBe(32);
  expect(asked.flat()).not.toContain("far/20.txt");

  await clearWire(device);
  await device.tapText("here.rs");
  await showsLine(device, "line 40");
  const sent = await wireOf(device, "locateNames", "read");
  expect(
    sent.filter((it) => (it.names ? pathsOf(it).includes("src/here.rs") : it.length !== 0)),
  ).toMatchObject([{ type: "read" }]);

  await backToTerminal(device);
  await device.tapText("gone.rs");
  await device.sees(`No file src/gone.rs. Looked in ~, and searched the project.`);
  world.machine.write("src/gone.rs", "written late");
  await device.tapText("gone.rs");
  await reads(device, "written late");
});

test("a name means the file that it meant when it was printed, also on the alternate screen", async () => {
  world.machine.write("one/notes.txt", "the first");
  world.machine.write("two/notes.txt", "the second");
  const device = await world.paired();
  const id = await world.machine.run(
    `cd one; echo "notes.txt, old"; read; cd ../two; echo "new notes.txt"; read
     printf '\\033[?1049h\\033[?1000h\\033[9;4H../one/notes.txt\\033[H'; stty raw; cat >clicks`,
  );
  await device.open(world.machine, id, "old");
  await until(() => isUnderlined(device, "notes.txt, "));
  await device.send("next");
  await device.tapText("new notes.txt");
  await reads(device, "the second");
  await backToTerminal(device);
  await device.tapText("notes.txt, ");
  await reads(device, "the first");

  await backToTerminal(device);
  await device.send("next");
  await until(() => isUnderlined(device, "one/notes"));
  await device.tapText("one/notes");
  await reads(device, "the first");
  expect(world.machine.read("two/clicks")).toBe("");
});

test("a web address opens in a new tab; a labelled link shows its target first", async () => {
  const link = (url, label) => `\x1b]8;;${url}\x1b\\${label}\x1b]8;;\x1b\\`;
  const health = "https://remote.invalid/healthz";
  const printed = [
    `see ${health}.`,
    link(`${health}?real`, "bank.example"),
    link("javascript:alert(1)", "run-me"),
  ];
  const device = await naming(world, {}, { printed, options: DESKTOP });
  const context = device.page.context();
  await context.route(health, (route) => route.fulfill({ body: "ok" }));

  const [tab] = await Promise.all([context.waitForEvent("page"), device.tapText("healthz")]);
  await tab.waitForURL(health);
  expect(await tab.evaluate(() => window.opener)).toBeNull();
  await tab.close();

  await device.tapText("run-me");
  await device.sees("Only web and file links open here");
  await device.tapText("bank.example");
  await topPage(device).getByText(`${health}?real`).waitFor();
  expect(context.pages()).toHaveLength(1);
});
