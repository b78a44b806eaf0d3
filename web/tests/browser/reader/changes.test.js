import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PHONE, until, useWorld } from "../harness/index.js";
import { forgetCapability, inView, linesOf, numbered, picture } from "./reading.js";
import { topPage, wireOf } from "./reading.js";
import { changeOf, makeRepository, openChanges, pressIn, rowsIn } from "./repository.js";

const world = useWorld({ gated: true });
/** Only what is near the view is drawn, so this draws every file of a small change. */
const TALL = { options: { ...PHONE, viewport: { width: 390, height: 2600 } } };
const repository = (name, files) => makeRepository(world.machine, name, files);
const says = (section, text) => section.getByText(text).first().waitFor();
const choose = async (device, name) => {
  await device.press("Choose what to compare");
  await device.page.getByRole("dialog").getByRole("button", { name }).tap();
};
const pathsOn = (device) =>
  topPage(device)
    .locator(".change-header")
    .evaluateAll((headers) => headers.map(({ ariaLabel }) => ariaLabel));

test("each kind of changed file is shown as what it is", async () => {
  const { root, git, write } = repository("kinds", {
    ".gitattributes": "*.secret filter=upper\n",
    "a.secret": "HUSH\n",
    "code.js": "const total = 70;\n",
    "endings.txt": "one;\ntwo;\n",
    "folder/inside.txt": "",
    "logo.png": picture(20, 10),
    "package-lock.json": "{}\n",
  });
  git("config", "filter.upper.clean", "touch ../filter-ran; tr a-z A-Z");
  write({
    "a.secret": "hush\n",
    "code.js": "const total = 71;\n",
    "endings.txt": "one;\r\ntwo;\r\n",
    "huge.txt": numbered(2000),
    "logo.png": picture(30, 40),
    "new.png": picture(8, 9),
    "package-lock.json": "[]\n",
  });
  fs.symlinkSync("folder", join(root, "link"));
  const device = await openChanges(world, root, TALL);
  const file = (path) => changeOf(device, path);

  await says(file("a.secret"), "the filter “upper”");
  expect(await rowsIn(file("a.secret"))).toEqual([]);

  await file("code.js").locator(".tok-keyword", { hasText: "const" }).first().waitFor();
  expect(await file("code.js").locator(".diff-words").allTextContents()).toEqual(["70", "71"]);
  await says(file("code.js"), "+1 −1");

  await says(file("endings.txt"), "Only the line endings have changed, to CRLF.");
  expect(await file("endings.txt").locator(".diff-words").count()).toBe(0);
  expect(await file("endings.txt").locator('.diff-added [data-ending="CRLF"]').count()).toBe(2);

  await expect.poll(() => rowsIn(file("link"))).toEqual(["1 + folder"]);
  expect(await file("link").textContent()).not.toContain("newline");

  await says(file("logo.png"), "Before 20 × 10");
  await says(file("logo.png"), "After 30 × 40");
  await says(file("new.png"), "After 8 × 9");
  expect(await file("new.png").getByRole("img").count()).toBe(1);
  await pressIn(file("logo.png"), "Before");
  const enlarged = device.page.getByRole("dialog", { name: "logo.png" });
  await says(enlarged, "20 × 10");
  await enlarged.getByRole("tab", { name: "After" }).tap();
  await says(enlarged, "30 × 40");
  await device.press("Dismiss");

  await says(file("huge.txt"), "This is a large change.");
  await says(file("package-lock.json"), "This file is generated.");
  expect(JSON.stringify(await wireOf(device, "readDiffs"))).not.toMatch(/huge|lock/);
  await pressIn(file("package-lock.json"), "Show it");
  await expect.poll(() => rowsIn(file("package-lock.json"))).toEqual(["1 − {}", "1 + []"]);
  expect(fs.existsSync(join(root, "../filter-ran"))).toBe(false);
});

test("files are staged, and a staged version is opened at its line and not lost unasked", async () => {
  const staged = numbered(99).replace("line 70", "line seventy");
  const { root, git, write } = repository("staging", { "a.txt": numbered(99) });
  write({ "a.txt": staged, "-n.txt": "dash\n" });
  git("add", "a.txt");
  write({ "a.txt": `x\ny\nz\n${staged}` });
  repository("staging/inner", { "b.txt": "" });
  const device = await openChanges(world, root, TALL);
  const status = () => git("status", "--short").trimEnd().split("\n");
  const first = changeOf(device, "a.txt").first();

  await says(first, /^staged part/);
  await says(changeOf(device, "a.txt").last(), "unstaged part");
  await device.sees("3 files");
  await device.sees("0 of 3 seen");
  const widthOf = async (name) =>
    (await topPage(device).getByRole("button", { name, exact: true }).first().boundingBox()).width;
  expect(await widthOf("Stage")).toBe(await widthOf("Unstage"));

  await pressIn(first, "Show the previous lines");
  await expect.poll(async () => (await rowsIn(first))[0]).toBe("47 line 47");
  await first.getByText("seventy").tap();
  await device.press("Open file");
  await topPage(device).locator(".named-line", { hasText: "line seventy" }).waitFor();
  await device.press("Back");

  await pressIn(changeOf(device, "-n.txt"), "Stage");
  await device.sees("Commit 2 files");
  await pressIn(changeOf(device, "-n.txt"), "Unstage");
  await device.sees("Commit 1 file");
  await device.press("Stage all");
  await device.sees("Replace what is staged?");
  await device.press("Cancel");
  expect(status()).toEqual(["MM a.txt", "?? -n.txt", "?? inner/"]);
  await device.press("Stage all");
  await device.press("Replace");
  await device.sees("Commit 2 files");
  expect(status()).toEqual(["A  -n.txt", "M  a.txt", "?? inner/"]);
});

test("a submodule and a worktree open, wherever the shell has gone", async () => {
  const library = repository("library", { "lib.txt": "old\n" });
  const { root, git, commit, write } = repository("outer", { "a.txt": "a\n" });
  git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "sub");
  commit("add the library", {});
  git("worktree", "add", "-b", "task", ".agent/task");
  write({ "sub/lib.txt": "new\n", ".agent/task/a.txt": "by the agent\n" });
  const then = "until [ -e ~/leave ]; do sleep 0.05; done; cd ../library; touch ~/left; exec cat";
  const device = await openChanges(world, root, { ...TALL, then });
  await says(changeOf(device, "sub"), "This is a submodule. It has 1 changed file.");
  world.machine.write("leave", "");
  await until(() => fs.existsSync(join(world.machine.home, "left")));

  await changeOf(device, "sub").getByRole("checkbox", { name: "Seen" }).tap();
  await device.sees("1 of 2 seen");
  write({ "sub/lib.txt": "new\n\n" });
  await device.press("Refresh");
  await device.sees("0 of 2 seen");
  write({ "sub/lib.txt": "new\n" });

  await pressIn(changeOf(device, "sub"), "lib.txt");
  await expect.poll(() => rowsIn(changeOf(device, "lib.txt"))).toEqual(["1 − old", "1 + new"]);
  write({ "a.txt": "later\n" });
  await device.press("Back");
  await expect.poll(() => rowsIn(changeOf(device, "a.txt"))).toEqual(["1 − a", "1 + later"]);
  await pressIn(changeOf(device, ".agent/task"), "Open the worktree");
  await says(changeOf(device, "a.txt"), "by the agent");
  await device.press("Back");

  await device.press("Choose what to compare");
  const chooser = device.page.getByRole("dialog", { name: "Compare in outer" });
  await chooser.getByRole("button", { name: /^sub submodule/ }).tap();
  await expect.poll(() => pathsOn(device)).toEqual(["lib.txt"]);
});

test("a clean tree leads to the commits, and a reload keeps the choice, the place and the marks", async () => {
  const { root, git, commit, write } = repository("branch", { "readme.txt": "" });
  const names = Array.from({ length: 60 }, (_, index) => `file${100 + index}.txt`);
  git("switch", "--create", "topic");
  commit("many", Object.fromEntries(names.map((name) => [name, numbered(40)])));
  commit("the last one", { "readme.txt": "read me\n" });
  const device = await openChanges(world, root);
  await device.page.getByRole("button", { name: "Review the last commit" }).tap();
  await expect.poll(() => rowsIn(changeOf(device, "readme.txt"))).toEqual(["1 + read me"]);

  await choose(device, "Branch topic");
  await device.sees("topic against main");
  await device.sees("61 files +2,401 −0");
  await changeOf(device, "file100.txt").getByRole("checkbox", { name: "Seen" }).tap();
  await expect.poll(() => rowsIn(changeOf(device, "file100.txt"))).toEqual([]);
  await device.press("1 of 61 seen");
  await device.page.getByRole("searchbox", { name: "Filter the files" }).fill("150");
  await device.page.getByRole("dialog").getByRole("button", { name: "file150.txt" }).tap();
  const line = changeOf(device, "file150.txt").getByText("line 1", { exact: true });
  await inView(line);
  expect((await pathsOn(device)).length).toBeLessThan(5);
  expect(JSON.stringify(await wireOf(device, "readDiffs"))).not.toContain("file135");

  await device.page.waitForFunction(() => history.state.reader.pages.includes("file150"));
  await device.page.reload();
  await inView(line);
  await device.sees("1 of 61 seen");

  commit("again", { "file100.txt": "changed since\n" });
  await device.press("Refresh");
  await device.sees("0 of 61 seen");
  await inView(line);
  await topPage(device).getByRole("heading", { name: "Branch topic" }).waitFor();

  write({ "readme.txt": "forgotten\n" });
  await topPage(device)
    .locator(".changes")
    .evaluate((list) => list.scrollTo(0, 0));
  await device.press("Refresh");
  await device.press("Uncommitted work");
  await says(changeOf(device, "readme.txt"), "forgotten");
});

test("a line stays in view while its comment is written, and the page outlasts the connection", async () => {
  const { root, git, write } = repository("offline", { "a.lock": "old\n" });
  write({ "a.lock": "new\n", "b.txt": numbered(60) });
  const device = await openChanges(world, root);
  const [lock, text] = [changeOf(device, "a.lock"), changeOf(device, "b.txt")];
  const line = text.getByText("line 24", { exact: true });
  await line.tap();
  await device.press("Comment");
  await device.setKeyboard(480);
  const composer = topPage(device).getByRole("textbox");
  await until(async () => {
    const [row, field] = [await line.boundingBox(), await composer.boundingBox()];
    return field.y < 480 && row?.y + row?.height <= field.y;
  });
  await composer.fill("Why?");
  await device.press("Add comment");
  await device.setKeyboard();
  await says(text, "Why?");

  world.relay.gate.shut();
  await topPage(device).locator(".banner").waitFor();
  await choose(device, /^Working tree/);
  await inView(line);
  await topPage(device)
    .locator(".changes")
    .evaluate((list) => list.scrollTo(0, 0));
  await pressIn(lock, "Show it");
  await says(lock, "Waiting for the connection…");
  await pressIn(lock, "Stage");
  await device.sees("Not connected");
  await device.fillStorage();
  await text.getByRole("checkbox", { name: "Seen" }).tap();
  await device.sees("a reload would lose this mark");
  world.relay.gate.open();
  await expect.poll(() => rowsIn(lock)).toEqual(["1 − old", "1 + new"]);
  expect(git("status", "--short")).toBe(" M a.lock\n?? b.txt\n");
});

test("a daemon that can't compare still lists the changes, each with its diff", async () => {
  const { root, write } = repository("old", { "a.txt": "one\n" });
  write({ "a.txt": "two\n", "new.png": picture(8, 9) });
  const device = await openChanges(world, root, { prepare: forgetCapability("review") });
  await device.sees("old · main");
  await topPage(device).getByRole("button", { name: "new.png" }).tap();
  await device.sees("This is a binary file.");
  await device.press("Back");
  await topPage(device).getByRole("button", { name: "a.txt" }).tap();
  await expect.poll(() => linesOf(device)).toEqual(["one", "two"]);
  await device.press("Open file");
  await expect.poll(() => linesOf(device)).toEqual(["two", ""]);
  expect(await wireOf(device, "compare")).toEqual([]);
});
