import * as fs from "node:fs";
import { expect, test } from "vitest";
import { useWorld } from "../harness/index.js";
import { naming, numbered, reads, showsLine, topPage, wireOf } from "./reading.js";

const world = useWorld();
const names = (device) =>
  topPage(device).locator(".file-row .grow > :first-child").allTextContents();
const tab = ({ page }, name) => page.getByRole("tab", { name }).tap();
const row = (device, name) => topPage(device).getByRole("button", { name }).first().tap();

test("the sheet lists the files named last, and finds one by a fuzzy name", async () => {
  const files = {
    "a/old.txt": numbered(99),
    "a/new.txt": "",
    "a/deep/checkout_flow.ts": "found me",
  };
  const printed = ["a/new.txt", "a/old.txt:80", ...Array(300).fill("."), "a/gone.txt a/new.txt"];
  const device = await naming(world, files, { printed });
  await device.press("Files");
  await expect.poll(() => names(device)).toEqual(["new.txt", "old.txt"]);
  await row(device, "old.txt");
  await showsLine(device, "line 80");

  await device.press("Back");
  await device.page.getByRole("searchbox").fill("chkflo");
  await row(device, "checkout_flow.ts");
  await reads(device, "found me");
  await device.press("Close the reader");
  await device.page.locator(".reader").waitFor({ state: "detached" });
});

test("a large directory is fetched as it is scrolled, and can be filtered", async () => {
  const first = world.machine.write("many/0000.txt", "");
  for (let index = 1; index < 2500; index++) {
    fs.linkSync(first, first.replace("0000.txt", `${String(index).padStart(4, "0")}.txt`));
  }
  const device = await naming(world, {});
  await device.press("Files");
  await tab(device, "Browse");
  await row(device, "many");
  await device.sees("1,000 of 2,500 items");
  expect((await names(device)).length).toBeLessThan(60);
  await topPage(device)
    .locator(".file-list")
    .evaluate((list) => list.scrollTo(0, 1e9));
  await device.sees("2,000 of 2,500 items");
  await device.page.getByRole("searchbox").fill("2499");
  await expect.poll(() => names(device)).toEqual(["Parent folder", "2499.txt"]);
  expect(await wireOf(device, "browse")).toHaveLength(4);
});

test("a new session's directory can be picked by browsing", async () => {
  world.machine.write("projects/shop/a.txt", "");
  const device = await world.paired();
  for (const name of ["New session", "Browse", "projects", "shop", "Use this folder"]) {
    await device.press(name);
  }
  expect(await device.page.getByRole("textbox", { name: "Directory" }).inputValue()).toBe(
    "~/projects/shop",
  );
});
