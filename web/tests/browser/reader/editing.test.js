import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { DESKTOP, Device, useWorld } from "../harness/index.js";
import {
  backToTerminal,
  clearWire,
  editorOf,
  inView,
  naming,
  numbered,
  reads,
  typeAtEndOf,
  wireOf,
} from "./reading.js";

const world = useWorld({ gated: true });

async function edit(device, name) {
  await device.tapText(name);
  await device.press("Edit");
}

test("an edit outlasts a reload, a lost connection and a conflict, and is saved once", async () => {
  const { machine, relay } = world;
  const original = numbered(200);
  const prepare = ({ page }) => page.addInitScript(() => delete window.WebTransport);
  const phone = await naming(world, { "a.txt": original }, { prepare, printed: ["a.txt:120"] });
  await phone.tapText("a.txt");
  await reads(phone, "line 120");
  await phone.press("Edit");
  await editorOf(phone).focus();
  await phone.page.keyboard.type("“");
  await typeAtEndOf(phone, "line 150", "!");
  await phone.setKeyboard(400);
  const bottomOf = async (locator) => (await locator.boundingBox()).y;
  await expect.poll(() => bottomOf(editorOf(phone).getByText("line 150!"))).toBeLessThan(340);
  await inView(phone.page.getByRole("button", { name: "Save" }));
  await phone.setKeyboard();
  const mine = original.replace("line 120", '"line 120').replace("line 150", "line 150!");

  await phone.press("Back");
  await phone.sees("You have an unsaved edit of this file.");
  await phone.press("Open it");
  await editorOf(phone).waitFor();
  relay.gate.open();
  await phone.page.reload();
  await reads(phone, '"line 120');

  // The file is written, but the answer is lost, and an agent then puts the old text back.
  await expect.poll(async () => (await wireOf(phone, "eof")).length).toBeGreaterThan(1);
  await clearWire(phone);
  relay.gate.deaden({ up: false });
  await phone.press("Save");
  await expect.poll(() => machine.read("a.txt")).toBe(mine);
  relay.gate.shut();
  await phone.sees("It will be saved when the connection is back.");
  machine.write("a.txt", original);
  await typeAtEndOf(phone, '"line 120', '"');
  relay.gate.open();
  await expect.poll(() => wireOf(phone, "saved"), { timeout: 30_000 }).toHaveLength(1);
  expect(new Set((await wireOf(phone, "save")).map(({ saveId }) => saveId)).size).toBe(1);
  expect(machine.read("a.txt")).toBe(original);

  await phone.press("Save");
  await phone.press("Use the computer’s");
  await phone.press("Discard");
  await phone.page.locator(".editor-tools").getByRole("button", { name: "Undo" }).tap();
  await phone.press("Save");
  await phone.sees("Saved");
  expect(machine.read("a.txt")).toBe(mine.replace("line 120", 'line 120"'));
  await phone.press("Back");
  await reads(phone, '"line 120"');
  expect(await phone.stored()).not.toContain("line 150");
});

test("two tabs share an edit, and what can't be saved says why and keeps the text", async () => {
  const { machine } = world;
  const latin = (text) => Buffer.from(text, "latin1");
  const files = {
    "old.txt": latin("Un café très chaud, déjà payé\r\n"),
    "big.txt": "x\n".repeat(262_145),
    "log.txt.gz": gzipSync("packed\n"),
    "linked.txt": "linked\n",
  };
  const desktop = await naming(world, files, { options: DESKTOP });
  const pathOf = (name) => `${machine.home}/${name}`;
  fs.linkSync(pathOf("linked.txt"), pathOf("other.txt"));
  const reasons = {
    "big.txt": "512 KiB",
    "log.txt.gz": "gzipped",
    "linked.txt": /Read-only.*link/,
  };
  for (const [name, reason] of Object.entries(reasons)) {
    await edit(desktop, name);
    await desktop.sees(reason);
    expect(await desktop.page.locator('[contenteditable="true"]').count()).toBe(0);
    await backToTerminal(desktop);
  }

  await edit(desktop, "old.txt");
  await typeAtEndOf(desktop, "payé", " ж");
  await desktop.page.keyboard.press("Control+s");
  await desktop.sees("Line 1 has “ж” (U+0436), which Windows-1252 lacks.");
  const tab = new Device(await desktop.page.context().newPage(), false);
  await tab.page.goto(desktop.page.url());
  await edit(tab, "old.txt");
  await typeAtEndOf(tab, "payé ж", "");
  await tab.page.keyboard.press("Backspace");
  await tab.page.keyboard.type("à\n");
  await reads(desktop, "payé à");
  await tab.page.keyboard.press("Control+s");
  await tab.sees("Saved");
  expect(fs.readFileSync(pathOf("old.txt"))).toEqual(
    latin("Un café très chaud, déjà payé à\r\n\r\n"),
  );
  await tab.page.close();

  await typeAtEndOf(desktop, "payé à", " moi");
  fs.rmSync(pathOf("old.txt"));
  execFileSync("mkfifo", [pathOf("old.txt")]);
  await desktop.press("Save");
  await desktop.sees("Not saved. “old.txt” is a pipe, not a file.");
  await desktop.press("Copy text");
  await expect.poll(() => desktop.clipboard()).toContain("payé à moi");
  await desktop.fillStorage();
  await typeAtEndOf(desktop, "moi", "!");
  await desktop.sees("The browser can’t store this edit.");
  await backToTerminal(desktop);
  fs.rmSync(pathOf("old.txt"));
  await desktop.press("Files");
  await desktop.press("Open it");
  await reads(desktop, "moi!");
  await desktop.press("Save");
  await desktop.sees("Not saved. “old.txt” doesn't exist.");
});
