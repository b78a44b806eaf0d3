/** Nothing happens that a person didn't ask for: second taps, autocorrect and leftover sheets. */

import { expect, onTestFinished, test } from "vitest";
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

test("Back can be tapped twice in a row", async () => {
  const phone = await world.paired();
  await phone.page.goto("/#/diagnostics");
  await phone.doubleTap("Back to Settings", 350, "link");
  await phone.page.waitForURL(/#\/$/);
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

test("a second tap on Send, or a held Enter key, answers no question", async () => {
  const phone = await world.paired();
  const { keyboard } = phone.page;
  const box = phone.page.getByRole("textbox", { name: "Message" });
  await phone.newShell();
  await box.fill("read -p 'Delete? ' a; echo \"got:$a.\"");
  await phone.doubleTap("Send", 400);
  await phone.send("no");
  await phone.shows("got:no.");

  await box.fill("read -p 'Again? ' a; echo \"then:$a.\"");
  await keyboard.down("Control");
  await keyboard.down("Enter");
  await phone.shows(/^Again\?/m);
  await phone.page.getByRole("button", { name: "Enter", disabled: false }).waitFor();
  await keyboard.down("Enter");
  for (const key of ["Enter", "Control"]) await keyboard.up(key);
  await phone.send("never");
  await phone.shows("then:never.");

  await phone.send("read a; echo default-$((1 + 1))");
  await phone.press("Enter");
  await phone.shows("default-2");
});

test("Restart runs the command once, and takes the draft along", async () => {
  const { machine } = world;
  machine.write(".bash_profile", "PS1='$ '; sleep 0.5\n");
  onTestFinished(() => void machine.write(".bash_profile", "PS1='$ '\n"));
  const phone = await world.paired();
  const box = phone.page.getByRole("textbox", { name: "Message" });
  await phone.press("New session");
  await phone.page.getByLabel("Command").fill("echo >> runs; wc -l runs; read");
  await phone.doubleTap(/^Start on/);
  await phone.shows("1 runs");
  await box.fill("for later");
  await phone.press("Keyboard");
  await phone.page.keyboard.press("Enter");
  await phone.sees("Finished");
  await phone.doubleTap("Restart", 150);
  await phone.shows(/[23] runs/);
  expect((await machine.json("ls")).length).toBe(1);
  expect(await box.inputValue()).toBe("for later");
});

test("a new session whose answer was lost is not started again by a retry", async () => {
  const { machine, relay } = world;
  const phone = await world.paired();
  await phone.press("New session");
  await phone.page.getByLabel("Command").fill("echo started; cat");
  relay.gate.deaden({ up: false });
  await phone.press(/^Start on/);
  await phone.page
    .getByRole("alert")
    .getByText(/connection was lost/)
    .waitFor();
  await phone.press(/^Start on/);
  await phone.shows("started");
  expect((await machine.json("ls")).length).toBe(1);
});
