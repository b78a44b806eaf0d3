/** What programs learn of the browser's terminal, its Shift+Enter, and the session's size. */

import { expect, test } from "vitest";
import { DESKTOP, PHONE, recordKeys, until, useWorld } from "./harness/index.js";

const world = useWorld();
const sessionOf = async (id) => (await world.machine.json("ls")).find((each) => each.id === id);

test("a program is told the theme's background from its start, and of each change", async () => {
  const { machine } = world;
  const ask = String.raw`printf '\e]11;?\a'; read -r -n 23 colour; cut -d ';' -f 2 <<<"$colour"`;
  const report = `read -r -d n report; echo scheme $(cut -d ';' -f 2 <<<"$report")`;
  machine.write("ask", `stty -echo -icanon; printf '\\e[?2031h'; while ${ask}; do ${report}; done`);
  const phone = await world.paired({ ...PHONE, colorScheme: "light" });
  const background = async () => {
    const colour = await phone.page
      .locator(".terminal-area")
      .evaluate((area) => getComputedStyle(area).backgroundColor);
    const parts = colour.match(/\d+/g).map((part) => (part * 257).toString(16).padStart(4, "0"));
    return `rgb:${parts.join("/")}`;
  };
  await phone.press("New session");
  await phone.page.getByLabel("Command", { exact: true }).fill("bash ask");
  await phone.page.getByRole("button", { name: /^Start on/ }).tap();
  await phone.shows(await background());

  await phone.page.emulateMedia({ colorScheme: "dark" });
  await phone.shows(`scheme 1\n${await background()}`);
  await phone.page.emulateMedia({ colorScheme: "light" });
  await phone.shows(`scheme 2\n${await background()}`);
});

test("Shift+Enter is sent in the form that the program has asked for", async () => {
  const desktop = await world.paired(DESKTOP);
  for (const [modes, sent] of [
    ["", "\x1b\r"],
    ["\\e[>4;2m", "\x1b[27;2;13~"],
    ["\\e[?1049h\\e[>1u", "\x1b[13;2u"],
  ]) {
    const received = await recordKeys(world.machine, desktop, modes);
    await desktop.page.keyboard.press("Shift+Enter");
    await desktop.page.keyboard.press("Enter");
    await received(`${sent}\r`);
  }
});

test("the size goes back to the desktop after a look from the phone", async () => {
  const { machine } = world;
  const id = await machine.run("echo ready; exec cat");
  const [desktop, phone] = await Promise.all([world.paired(DESKTOP), world.paired()]);
  await desktop.open(machine, id, "ready");
  const { cols } = await sessionOf(id);
  const before = await desktop.page.locator(".xterm").elementHandle();
  await phone.open(machine, id, "ready");
  await until(() => before.evaluate((element) => !element.isConnected), "a fresh screen");
  expect((await sessionOf(id)).cols).toBeLessThan(cols);
  await phone.press("All sessions");
  await expect.poll(async () => (await sessionOf(id)).cols).toBe(cols);
});

test("a session that ended at 160 columns is rewrapped, and a swipe leads on from it", async () => {
  const { machine } = world;
  await machine.run("echo the next; exec cat");
  const line = `${"wide ".repeat(29)}end`;
  const desk = machine.wire();
  const { id } = await desk.ask({ type: "spawn", cmd: ["echo", line], cols: 160, rows: 50 });
  await until(async () => (await sessionOf(id)).exit);
  desk.close();
  const phone = await world.paired();
  await phone.open(machine, id, /^wide.*\n.*\n.*\n?.*end/);
  expect((await phone.pointAt("end")).x).toBeLessThan(PHONE.viewport.width);
  await phone.stroke([300, 200, 100].map((x) => ({ x, y: 400 })));
  await phone.shows("the next");
});
