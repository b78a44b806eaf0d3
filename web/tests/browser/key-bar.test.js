/** The panel of more keys, and the user's changes to the key bar. */

import { expect, test } from "vitest";
import { SMALL_PHONE, recordKeys, useWorld } from "./harness/index.js";

const world = useWorld();

const barOf = ({ page }) =>
  page.locator(".key-row > button").evaluateAll((keys) => keys.map((key) => key.ariaLabel));

async function tapIn(phone, container, ...names) {
  for (const name of names) await container.getByRole("button", { name, exact: true }).tap();
}

test("the panel has digits and function keys, which take modifiers, and the bar can be changed", async () => {
  const phone = await world.paired(SMALL_PHONE);
  const { page } = phone;
  const received = await recordKeys(world.machine, phone);
  const [panel, editor] = [
    page.getByRole("toolbar", { name: "More keys" }),
    page.locator("dialog"),
  ];
  const standard = await barOf(phone);
  await phone.press("More keys");
  await tapIn(phone, panel, "7", "F1", "Ctrl", "Page up", "Shift", "F12", "Edit the key bar");
  await received("7\x1bOP\x1b[5;5~\x1b[24;2~");

  const snippet = "make <b>all</b> ";
  await tapIn(phone, editor, "Tab", "Remove", "Paste", "Move to the start", "Move right");
  await page.getByLabel("Character").fill("r");
  await tapIn(phone, editor, "With Ctrl", "Add the key");
  await page.getByLabel("Key", { exact: true }).selectOption("F5");
  await tapIn(phone, editor, "Add the key", "Move left");
  await page.getByLabel("Snippet", { exact: true }).fill("a\tb");
  await phone.press("Add the snippet");
  await phone.sees("A snippet is one line");
  await page.getByLabel("Snippet", { exact: true }).fill(snippet);
  await phone.press("Add the snippet");

  await page.reload();
  await phone.shows("ready");
  const changed = ["Ctrl+C", "Paste", "Ctrl+F5", `Snippet: ${snippet}`, "Ctrl+R", "Esc", "Up"];
  expect((await barOf(phone)).slice(0, 7)).toEqual(changed);
  // If Ctrl applied to the snippet, its "m" would be Enter.
  for (const key of ["Ctrl+R", "Ctrl+F5", "Ctrl", /^Snippet/, "Esc"]) await phone.press(key);
  await received(`\x12\x1b[15;5~${snippet}\x1b`);

  const box = page.getByRole("textbox", { name: "Message" });
  await box.fill("run ");
  await phone.press(/^Snippet/);
  await phone.press("Esc");
  await received("\x1b");
  await page.reload();
  await expect.poll(() => box.inputValue()).toBe(`run ${snippet}`);

  await page.goto("/#/settings");
  await phone.press("Key bar");
  await phone.press("Reset the key bar");
  await phone.press("Reset");
  await page.goBack();
  await expect.poll(() => barOf(phone)).toEqual(standard);
  expect(await phone.stored()).not.toContain("keyBar");
});
