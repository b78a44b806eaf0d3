import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PHONE, useWorld } from "../harness/index.js";
import { reads, topPage, typeAtEndOf } from "./reading.js";
import { changeOf, makeRepository, openChanges, pressIn } from "./repository.js";

const world = useWorld();
/** Only what is near the view is drawn, so this draws every file of a small change. */
const TALL = { options: { ...PHONE, viewport: { width: 390, height: 1400 } } };
const fieldOf = ({ page }, name) => page.getByRole("textbox", { name, exact: true });

function addHook(root, name, script) {
  fs.writeFileSync(join(root, ".git/hooks", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

async function comment(device, path, lines, words) {
  for (const line of lines) await changeOf(device, path).getByText(line, { exact: true }).tap();
  await device.press("Comment");
  await fieldOf(device, "Comment").fill(words);
  await device.press("Add comment");
}

test("a branch is reviewed, commented on, corrected and committed", async () => {
  const { machine } = world;
  const windows = (...lines) => `\ufeff${lines.join("\r\n")}`;
  const { root, git, commit, write } = makeRepository(machine, "shop", {
    ".gitattributes": "*.env filter=redact\n",
    "notes.txt": windows("Shop", "", "Prices", "", "End"),
    "total.sh": "echo 0\n",
  });
  git("switch", "--create", "topic");
  commit("Add totals", {
    "notes.txt": windows("Shop", "", "Prices in eruos", "", "End"),
    "total.sh": "sum=$(touch ran)\necho $sum\n",
  });
  git("config", "filter.redact.clean", "sed s/=.*/=hidden/");
  addHook(root, "pre-commit", "! git grep --cached TODO");
  const then = "PS1='$ ' exec bash --norc";
  const phone = await openChanges(world, root, { ...TALL, then });

  await phone.press("Choose what to compare");
  await phone.page.getByRole("dialog").getByRole("button", { name: "Branch topic" }).tap();
  await phone.sees("topic against main");
  await comment(phone, "notes.txt", ["Prices in eruos"], "A typo.");
  await comment(phone, "total.sh", ["sum=$(touch ran)", "echo $sum"], "It's not a sum.");
  await phone.press("Add to message");
  const review = [
    "Review comments:",
    "notes.txt:3\n> Prices in eruos\nA typo.",
    "total.sh:1-2\n> sum=$(touch ran)\n> echo $sum\nIt's not a sum.",
  ].join("\n\n");
  await expect.poll(() => fieldOf(phone, "Message").inputValue()).toBe(review);
  await phone.press("Send");
  await phone.sees("The message is now quoted");
  await phone.press("Send");
  await phone.shows(`\nREVIEW\n${review}\n$`);
  expect(git("status", "--short")).toBe("");

  write({ "keys.env": "token=secret\n", "total.sh": "echo TODO\n" });
  await phone.press("Files");
  await phone.page.getByRole("tab", { name: "Changes" }).tap();
  await phone.press("Choose what to compare");
  await phone.page.getByRole("dialog").getByRole("button", { name: "Branch topic" }).tap();
  await changeOf(phone, "notes.txt").getByText("Prices in eruos").tap();
  await phone.press("Edit");
  await typeAtEndOf(phone, "eruos", "");
  for (let typed = 0; typed < 4; typed++) await phone.page.keyboard.press("Backspace");
  await phone.page.keyboard.type("uros\n(€)");
  write({ "notes.txt": windows("Shop", "", "Prices in eruos", "", "The end") });
  await phone.press("Save");
  await phone.sees("Not saved: the file has changed on the computer.");
  const both = topPage(phone).getByLabel("Both versions");
  for (const text of ["Prices in euros", "The end"]) await both.getByText(text).waitFor();
  expect(machine.read("shop/notes.txt")).toContain("eruos");
  await phone.press("Combine both");
  await reads(phone, "The end");
  await phone.press("Save");
  await phone.sees("Saved");
  const corrected = windows("Shop", "", "Prices in euros", "(€)", "", "The end");
  expect(machine.read("shop/notes.txt")).toBe(corrected);

  await phone.press("Back");
  await phone.press("Choose what to compare");
  await phone.page.getByRole("dialog").getByRole("button", { name: "Working tree" }).tap();
  await phone.press("Stage all");
  await fieldOf(phone, "Commit message").fill("Correct the notes");
  await phone.press("Commit 3 files");
  await phone.sees("Nothing was committed.");
  await phone.sees("total.sh:echo TODO");
  await phone.page.reload();
  await pressIn(changeOf(phone, "total.sh"), "Unstage");
  await phone.press("Commit 2 files");
  await phone.sees(/^Committed [0-9a-f]{7}/);
  expect(git("log", "--format=%s")).toBe("Correct the notes\nAdd totals\nfirst\n");
  expect(git("show", "HEAD:notes.txt", "HEAD:keys.env")).toBe(`${corrected}token=hidden\n`);
  expect(git("status", "--short")).toBe(" M total.sh\n");
  await expect.poll(() => machine.transom("ls")).not.toContain("Commit in shop");
  expect(await phone.stored()).not.toMatch(/commitDraft|euros/);
});
