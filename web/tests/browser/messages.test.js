/** What the message box does when a message can't simply be delivered. */

import { expect, test } from "vitest";
import { Device, recordKeys, until, useWorld } from "./harness/index.js";

const world = useWorld({ gated: true });

/** A phone that shows `script`, once that has printed "ready". */
async function phoneIn(script, prepare) {
  const phone = await world.device();
  await prepare?.(phone);
  await phone.pair(world.machine);
  if (script) await phone.open(world.machine, await world.machine.run(script), "ready");
  const box = phone.page.getByRole("textbox", { name: "Message" });
  return Object.assign(phone, {
    box,
    notes: (text) => phone.page.locator(".compose-note").getByText(text).waitFor(),
    async tries(text) {
      await box.fill(text);
      await phone.press("Send");
    },
    async goOffline() {
      world.relay.gate.shut();
      await phone.sees("Relay unreachable");
    },
  });
}

const holds = (file, text) => expect.poll(() => world.machine.read(file)).toBe(text);

test("text that the program doesn't show gets no Enter, unless the person says it was hidden", async () => {
  const phone = await phoneIn();
  const received = await recordKeys(world.machine, phone);
  await phone.tries("No! Do not run that");
  await phone.notes("Enter was not pressed");
  await received("No! Do not run that");
  expect(await phone.box.inputValue()).toBe("No! Do not run that");

  await phone.press("It was a password…");
  await phone.press("Press Enter");
  await received("\r");
  await phone.send("3");
  await phone.notes("Sent as one key");
  await received("3");

  await phone.tries("Not that either");
  await phone.sees("It was a password…");
  await phone.press("Esc");
  await phone.page.getByText("It was a password…").waitFor({ state: "detached" });
});

test("nothing is typed into a request for permission, and the note outlasts a reload", async () => {
  const phone = await phoneIn();
  const asking = "\\e]7501;state=blocked:kind=permission\\a";
  const received = await recordKeys(world.machine, phone, asking);
  await phone.tries("No, stop");
  await phone.notes("asking for a permission");
  await phone.page.reload();
  await phone.notes("asking for a permission");
  expect(await phone.box.inputValue()).toBe("No, stop");
  await phone.shows("ready");
  await phone.press("Esc");
  await received("\x1b");
});

test("an edit withdraws a waiting message, and one that stays waits through a reload", async () => {
  const phone = await phoneIn("echo ready; exec cat > edited");
  await phone.goOffline();
  await phone.tries("echo wrong");
  await phone.sees("Will be sent");
  await phone.box.fill("");
  world.relay.gate.open();
  await phone.send("first");
  await holds("edited", "first\n");

  await phone.goOffline();
  await phone.tries("echo right");
  await phone.reloadWith(world.relay.gate);
  await holds("edited", "first\necho right\n");
  await expect.poll(() => phone.box.inputValue()).toBe("");
});

test("a message that waited isn't typed into a new question, and the list says so", async () => {
  const { machine } = world;
  const ask = "until [ -e ask ]; do sleep 0.05; done; echo 'Delete?'; echo > asked";
  const phone = await phoneIn(`echo ready; ${ask}; exec cat > answers`);
  await phone.goOffline();
  await phone.tries("yes");
  await phone.press("All sessions");
  machine.write("ask", "");
  await until(() => machine.read("asked"));
  world.relay.gate.open();
  await phone.page.getByRole("link", { name: /the screen changed/ }).tap();
  await phone.notes("the screen changed");
  await phone.shows("Delete?");
  await phone.send("no");
  await holds("answers", "no\n");
});

test("a message that a stopped daemon reads late isn't typed into a new question", async () => {
  const { machine } = world;
  const ask = "until [ -e wake ]; do sleep 0.05; done; echo 'Delete?'; echo > woken";
  const phone = await phoneIn(`echo ready; read; ${ask}; exec cat > delayed`);
  await phone.send("in time");
  const { pid } = await machine.json("status");
  process.kill(pid, "SIGSTOP");
  try {
    await phone.tries("yes");
    const left = Date.now();
    machine.write("wake", "");
    // The daemon overlooks less than 3 s on the way.
    await until(() => machine.read("woken") && Date.now() - left > 3500);
  } finally {
    process.kill(pid, "SIGCONT");
  }
  await phone.notes("the screen changed");
  await phone.shows("Delete?");
  await phone.send("no");
  await holds("delayed", "no\n");
});

test("tabs share a draft: one withdraws the other's message, or sends it when that closes", async () => {
  const phone = await phoneIn("echo ready; exec cat > shared");
  const tab = new Device(await phone.page.context().newPage(), true);
  const box = tab.page.getByRole("textbox", { name: "Message" });
  await tab.page.goto(phone.page.url());
  await tab.shows("ready");
  await phone.goOffline();
  await phone.tries("wrong");
  await tab.sees("Will be sent");
  await box.fill("right");
  await phone.notes("you changed the message");
  await phone.press("Send");
  await tab.sees("Will be sent");
  await phone.page.close();
  world.relay.gate.open();
  await holds("shared", "right\n");
  await expect.poll(() => box.inputValue()).toBe("");
  expect(tab.errors).toEqual([]);
});

test("the box stays usable in a small window that is wider than it is tall", async () => {
  const phone = await phoneIn("echo ready; cat");
  await phone.page.setViewportSize({ width: 360, height: 340 });
  await phone.box.fill("some words");
  expect((await phone.box.boundingBox()).width).toBeGreaterThan(150);
});

test("a correction is held back when the first message turns out to have gone", async () => {
  const phone = await phoneIn("echo ready; exec cat > corrected");
  world.relay.gate.deaden({ up: false });
  await phone.tries("first");
  await holds("corrected", "first\n");
  await phone.goOffline();
  await phone.tries("second");
  world.relay.gate.open();
  await phone.notes(/“first” was sent.*new text was not sent/);
  expect([await phone.box.inputValue(), world.machine.read("corrected")]).toEqual([
    "second",
    "first\n",
  ]);
});

test("a message that the program isn't reading can be cancelled", async () => {
  const phone = await phoneIn(
    "stty -icanon -echo; trap 'echo stopped' INT; echo ready; sleep 999; cat",
  );
  await phone.tries("many words ".repeat(10_000));
  await phone.notes("Waiting for the program");
  await phone.press("Cancel");
  await phone.notes("stopped before Enter");
  await phone.press("Ctrl+C");
  await phone.shows("stopped");
});

test("a password is stored nowhere", async () => {
  const phone = await phoneIn(
    "echo ready; read -sp 'Password: ' word; echo \"${#word} long\"; cat",
  );
  await phone.shows("Password:");
  await phone.box.fill("hunter2");
  expect(await phone.stored()).not.toContain("hunter2");
  await phone.send("hunter2");
  await phone.shows("7 long");
  await phone.send("no secret");
  expect(await phone.stored()).toContain("no secret");
  expect(await phone.stored()).not.toContain("hunter2");
});

test("a machine that can't check messages is said to need an upgrade, and gets none late", async () => {
  const withoutCapabilities = ({ page }) =>
    page.addInitScript(() => {
      const { parse } = JSON;
      JSON.parse = (...args) => {
        const value = parse(...args);
        return value?.type === "welcome" ? { ...value, caps: [] } : value;
      };
    });
  const phone = await phoneIn(undefined, withoutCapabilities);
  const received = await recordKeys(world.machine, phone);
  await phone.notes("Upgrade Transom on");
  await phone.press("Dismiss this note");
  await phone.goOffline();
  await phone.tries("late");
  await phone.notes("Not sent");
  await phone.reloadWith(world.relay.gate);
  await phone.shows("ready");
  await phone.send("plain");
  await received("plain\r");
  expect(await phone.page.locator(".compose-note").count()).toBe(0);
});

test("a draft in the first release's format opens, and those of vanished sessions are few", async () => {
  const { machine } = world;
  const phone = await phoneIn();
  const id = await machine.run("echo ready; cat");
  const prefix = `transom.1.${machine.id}.draft.`;
  await phone.page.evaluate(
    ([prefix, id]) => {
      localStorage[prefix + id] = '{"text":"old","unconfirmed":{"submitId":"01","text":"old"}}';
      for (let gone = 0; gone < 30; gone++) localStorage[`${prefix}gone${gone}`] = '{"text":"x"}';
    },
    [prefix, id],
  );
  await phone.page.reload();
  await phone.open(machine, id, "ready");
  expect(await phone.box.inputValue()).toBe("old");
  await expect.poll(async () => (await phone.stored()).split(prefix).length - 1).toBe(11);
});
