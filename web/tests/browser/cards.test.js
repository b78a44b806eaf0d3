/** An agent's card and its aids for typing, with the daemon tests' stand-in for Claude Code. */

import { join } from "node:path";
import { expect, test } from "vitest";
import { SMALL_PHONE, useWorld } from "./harness/index.js";

const STAND_IN = join(import.meta.dirname, "../../../daemon/tests/system/agents.bash");
const world = useWorld({ gated: true });

test("a card takes no tap that was meant for something else, or while it is offline", async () => {
  const { machine, relay } = world;
  const phone = await world.paired(SMALL_PHONE);
  const { page } = phone;
  const long = `echo ${"a long argument ".repeat(30)}the end`;
  await machine.run(`ln -sf /bin/bash claude; exec ./claude '${STAND_IN}' 'touch one' '${long}'`);
  const allow = (disabled) => page.getByRole("button", { name: "Allow", disabled });
  await allow(false).waitFor();

  // The card moves just before a click.
  await allow(false).evaluate((button) => {
    button.closest("li").style.marginTop = "20px";
    button.click();
  });

  relay.gate.shut();
  await phone.sees("You can answer when the connection is back.");
  await allow(true).tap({ force: true });

  // A press begins while the card can't be answered, and ends when it can.
  const { x, y, width, height } = await allow(true).boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  relay.gate.open();
  await allow(false).waitFor();
  const now = await allow(false).boundingBox();
  await page.mouse.move(now.x + now.width / 2, now.y + now.height / 2);
  await page.mouse.up();

  await phone.press("Deny");
  await expect.poll(() => machine.read("verdicts")).toBe("denied touch one\n");

  await phone.sees("More below");
  await phone.press("Enlarge");
  await page.getByRole("dialog").getByText(long).waitFor();
});

test("quick replies are sent and edited, and @ completes a file's name", async () => {
  const { machine } = world;
  machine.write("project/src/my notes.md", "");
  const phone = await world.paired();
  const { page } = phone;
  const id = await machine.run(
    String.raw`cd project; printf '\033]7501;state=idle:app=agent\007ready\n'; cat > ../typed`,
  );
  await phone.open(machine, id, "ready");
  const size = async () => (await machine.json("ls")).map(({ cols, rows }) => [cols, rows]);

  await phone.press("Edit quick replies");
  const before = await size();
  await phone.press("Remove Yes");
  await phone.press("Add a reply");
  await page.getByRole("textbox", { name: "Reply 3" }).fill("y");
  await phone.press("Save");
  await phone.sees("“y” is too short");
  await page.getByRole("textbox", { name: "Reply 3" }).fill("Ship it");
  await phone.press("Save");
  await page.reload();
  await phone.press("Ship it");
  await expect.poll(() => machine.read("typed")).toBe("Ship it\n");
  const replies = page.getByRole("group", { name: "Quick replies" });
  await expect.poll(() => replies.textContent()).toBe("ContinueRun the testsShip it");

  const box = page.getByRole("textbox", { name: "Message" });
  await box.fill("read  first");
  await replies.waitFor({ state: "detached" });
  await box.evaluate((field) => field.setSelectionRange(5, 5));
  await page.keyboard.type("@mynot");
  await phone.press("src/my notes.md");
  await page.keyboard.type("out ");
  expect(await box.inputValue()).toBe('read @"src/my notes.md" out first');
  expect(await size()).toEqual(before);
});
