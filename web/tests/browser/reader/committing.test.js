import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CHANGED_FILES } from "../../../src/protocol/generated/limits";
import { PHONE, useWorld } from "../harness/index.js";
import { linesOf, numbered, reads, topPage, typeAtEndOf } from "./reading.js";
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
  // On Android, CodeMirror takes an Enter at the next frame, and a key before that replaces it.
  await typeAtEndOf(phone, "eruos", "\n");
  await expect.poll(() => linesOf(phone)).toHaveLength(6);
  await phone.page.keyboard.type("(€)");
  await typeAtEndOf(phone, "eruos", "");
  for (let left = 0; left < 4; left++) await phone.page.keyboard.press("Shift+ArrowLeft");
  await phone.page.keyboard.type("uros");
  await reads(phone, "euros");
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

test("a first commit outlasts a hook's rewrite and a late change, and is signed", async () => {
  const { machine } = world;
  const { root, git, write } = makeRepository(machine, "new");
  const key = join(machine.home, "key");
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-a", "1", "-N", "sesame", "-f", key]);
  const config = { "gpg.format": "ssh", "user.signingKey": key, "commit.gpgSign": "true" };
  for (const setting of Object.entries(config)) git("config", ...setting);
  addHook(root, "pre-commit", "test -e tidied || { echo by the hook > tidied; false; }");
  write({ "-n.txt": numbered(20) });
  const phone = await openChanges(world, root);

  await changeOf(phone, "-n.txt").getByText("line 18").tap();
  await phone.press("Edit");
  await typeAtEndOf(phone, "line 18", "!");
  await phone.press("Back");
  git("add", "--all");
  write({ "-n.txt": numbered(21) });
  await phone.press("Refresh");
  await phone.sees("You have an unsaved edit of -n.txt.");
  await phone.sees("Later changes to -n.txt are not staged");

  const message = "--amend $(touch ran)\n\n# It's a start";
  await fieldOf(phone, "Commit message").fill(message);
  await phone.press("Commit 1 file");
  await phone.sees("Nothing was committed.");
  await phone.sees("2 files");
  git("add", "--all");
  await phone.press("Commit 1 file");
  await phone.sees("have changed since you looked");
  await phone.press("Commit 2 files");
  await phone.press("Answer");
  await phone.shows("passphrase");
  await fieldOf(phone, "Message").fill("sesame");
  await phone.press("Send");
  await phone.sees("Everything is committed.");
  expect(git("cat-file", "commit", "HEAD")).toContain(`SSH SIGNATURE-----\n\n${message}\n`);
  expect(await phone.stored()).not.toContain("sesame");
});

test("staging reports a filter's failure and a late change, and a cut list can't be committed", async () => {
  const { root, git, write } = makeRepository(world.machine, "wary", {
    ".gitattributes": "*.key filter=vault\n",
    "a.txt": "a\n",
    "z.txt": "z\n",
  });
  git("config", "filter.vault.clean", "echo the vault is locked >&2; false");
  git("config", "filter.vault.required", "true");
  write({ "a.txt": "reviewed\n", "b.key": "key\n" });
  const phone = await openChanges(world, root);
  const says = (name, text) => phone.page.getByRole("dialog", { name }).getByText(text).waitFor();

  await pressIn(changeOf(phone, "b.key"), "Stage");
  await says("Staging failed", "b.key goes through the filter “vault”");
  await says("Staging failed", "the vault is locked");
  await phone.press("OK");

  await topPage(phone).getByRole("progressbar").waitFor({ state: "detached" });
  write({ "a.txt": "not reviewed\n" });
  await pressIn(changeOf(phone, "a.txt"), "Stage");
  await says("Look again before you commit", "a.txt");
  await phone.press("OK");
  await phone.sees("not reviewed");

  await fieldOf(phone, "Commit message").fill("Only a");
  const many = Array.from({ length: CHANGED_FILES }, (_, index) => [`many/${index}`, "many\n"]);
  write({ ...Object.fromEntries(many), "z.txt": "out of sight\n" });
  git("add", "many", "z.txt");
  await phone.press("Refresh");
  await phone.sees("More than that are staged");
  expect(await phone.page.getByRole("button", { name: /^Commit/ }).count()).toBe(0);
});
