/** Nothing happens that a person didn't ask for: second taps, autocorrect and leftover sheets. */

import { expect, test } from "vitest";
import { useWorld } from "./harness/index.js";

const world = useWorld({ gated: true });

test("a second tap doesn't reach what the first put under the finger", async () => {
  const { machine } = world;
  const phone = await world.paired();
  const id = await machine.run("stty raw -echo; printf '\\e[?1000hready'; exec cat > clicks");
  await phone.open(machine, id, "ready");
  await phone.press("Session menu");
  await phone.doubleTap("Close session");
  await phone.sees("will be ended");
  await phone.press("Cancel");

  await phone.press("Session menu");
  await phone.doubleTap("Pin to the top");
  await phone.press("Tab");
  await expect.poll(() => machine.read("clicks")).toBe("\t");
});

test("literal fields have autocorrect off, and straighten punctuation", async () => {
  const phone = await world.paired();
  const { page } = phone;
  const isLiteral = async (name) => {
    const field = page.getByLabel(name, { exact: true }).and(page.locator("input"));
    const aids = await field.evaluate((input) => [
      ...["autocorrect", "autocapitalize", "spellcheck"].map((aid) => input.getAttribute(aid)),
    ]);
    expect(aids, name).toEqual(["off", "off", "false"]);
    await field.fill("");
    await page.keyboard.insertText("—version “it’s”");
    expect(await field.inputValue(), name).toBe(`--version "it's"`);
  };
  await phone.press("New session");
  for (const name of ["Directory", "Command"]) await isLiteral(name);
  await phone.press("Dismiss");
  await isLiteral("Search sessions");

  world.machine.write("notes.txt", "Some notes");
  await phone.open(world.machine, await world.machine.run("echo notes.txt; cat"), "notes.txt");
  await phone.press("Session menu");
  await phone.press("Find in history");
  await isLiteral("Find in history");
});

test("a sheet closes when another session comes to the front", async () => {
  const { machine } = world;
  const phone = await world.paired();
  await machine.run("cat", "first");
  const second = await machine.run("echo second; cat");
  await phone.press("Actions for first");
  await phone.sees("Close session");
  // As the service worker reports a tap on a notification.
  await phone.page.evaluate((tapped) => {
    navigator.serviceWorker.dispatchEvent(new MessageEvent("message", { data: { tapped } }));
  }, `?machine=${machine.id}&session=${second}`);
  await phone.shows("second");
  expect(await phone.page.locator("dialog").count()).toBe(0);
});
