import { readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { DESKTOP, LANDSCAPE, PHONE, useWorld } from "./harness/index.js";

const world = useWorld();
const names = ({ page }) => page.locator(".session-row strong").allTextContents();

test("the list is live, and can search, rename, pin and close", async () => {
  const { machine } = world;
  const phone = await world.paired();
  const { page } = phone;
  machine.write("shop/x", "");
  await machine.run(
    "cd shop; until [ -e go ]; do sleep 0.05; done; echo 12 passed; exec sleep 99",
    "tests",
  );
  await machine.run("printf '\\e]2;<i>Plan</i>\\a'; cat");
  await expect.poll(() => names(phone)).toEqual(["<i>Plan</i>", "tests"]);
  machine.write("shop/go", "");
  await page
    .getByRole("link", { name: /tests.*sleep.*~\/shop/ })
    .getByText("12 passed")
    .waitFor();

  await page.getByRole("searchbox").fill("PASSED ~/shop");
  await expect.poll(() => names(phone)).toEqual(["tests"]);
  await page.getByRole("searchbox").fill("");

  await phone.press("Actions for tests");
  await phone.press("Pin to the top");
  await phone.press("Actions for tests");
  await phone.press("Rename");
  await page.getByLabel("Name", { exact: true }).fill("checks");
  await phone.press("Save");
  await expect.poll(() => names(phone)).toEqual(["checks", "<i>Plan</i>"]);

  await phone.press("Actions for checks");
  await phone.press("Close session");
  await phone.press("Close");
  await expect.poll(() => names(phone)).toEqual(["<i>Plan</i>"]);
  expect((await machine.json("ls")).length).toBe(1);
});

test("a command starts in a browsed directory, shows how it ended, and restarts", async () => {
  const { machine } = world;
  machine.write("work/x", "");
  const phone = await world.paired();
  const { page } = phone;
  const start = () => page.getByRole("button", { name: /^Start on/ }).tap();
  const command = "echo run >> runs; wc -l runs; exit 3";
  await phone.press("New session");
  await page.getByLabel("Directory", { exact: true }).fill("~/nowhere");
  await start();
  await page.getByRole("alert").getByText("nowhere").waitFor();

  await page.getByLabel("Directory", { exact: true }).fill("~");
  await phone.press("Browse");
  await page.getByRole("button", { name: /^work/ }).tap();
  await phone.press("Use this folder");
  await page.getByLabel("Command", { exact: true }).fill(command);
  await start();
  await phone.sees("Failed with status 3");
  await phone.shows("1 runs");
  await page.getByRole("heading", { name: command, exact: true }).waitFor();
  await phone.press("Restart");
  await phone.shows("2 runs");
  // The button shows that the session is in the app's list, from which a restart then removes it.
  await page.getByRole("button", { name: "Restart" }).waitFor();
  await machine.transom("restart", "-d", page.url().split("/").at(-1));
  await phone.shows("3 runs");

  await page.goBack();
  await phone.press("New session");
  await phone.press(command);
  await start();
  await phone.shows("4 runs");
  await phone.sees("Failed with status 3");
  await machine.transom("kill", page.url().split("/").at(-1));
  await page.getByRole("button", { name: "Restart" }).waitFor({ state: "detached" });
  // The page has now asked whether the session was restarted, which must not have run it.
  await page.goBack();
  await phone.newShell();
  expect(machine.read("work/runs")).toBe("run\n".repeat(4));
});

test("Shell here starts one shell in the present directory, or says why it can't", async () => {
  const { machine } = world;
  machine.write("my shop/x", "");
  const phone = await world.paired();
  await phone.open(
    machine,
    await machine.run("echo ready; read; cd my*; echo moved; cat"),
    "ready",
  );
  await phone.press("Enter");
  await phone.shows("moved");
  await phone.press("Session menu");
  await phone.doubleTap("Shell here", 50);
  await phone.shows("$");
  await phone.send("shopt -q login_shell && echo in ${PWD#~}");
  await phone.shows("in /my shop");

  rmSync(`${machine.home}/my shop`, { recursive: true });
  await phone.press("Session menu");
  await phone.press("Shell here");
  await phone.sees(/Could not enter .*my shop/);
  expect((await machine.json("ls")).length).toBe(2);
});

test("a swipe or a shortcut skips ended sessions, and the size follows who typed last", async () => {
  const { machine } = world;
  const first = await machine.run("echo first; cat");
  const second = await machine.run("echo second; cat");
  await machine.run("echo ended");
  const columns = async () => (await machine.json("ls")).find(({ id }) => id === first).cols;
  const desktop = await world.paired(DESKTOP);
  await desktop.sees("Finished");
  await desktop.open(machine, first, "first");
  await desktop.page.keyboard.press("Control+Shift+BracketRight");
  await desktop.shows("second");
  await desktop.page.keyboard.press("Control+Shift+BracketRight");
  await desktop.shows("first");
  await expect.poll(columns).toBeGreaterThan(100);
  const wide = await columns();

  const phone = await world.paired();
  await phone.open(machine, second, "second");
  await phone.stroke([300, 200, 100].map((x) => ({ x, y: 400 })));
  await phone.shows("first");
  await expect.poll(columns).toBeLessThan(60);

  await desktop.page.keyboard.type("x");
  await phone.sees(`Another viewer set ${wide}×`);
  await phone.page.getByRole("button", { name: "Fit here" }).tap();
  await expect.poll(columns).toBeLessThan(60);
  await desktop.page.keyboard.type("y");
  await expect.poll(columns).toBe(wide);
  await phone.send("mine again");
  await expect.poll(columns).toBeLessThan(60);
  await phone.setHidden(true);
  await expect.poll(columns).toBe(wide);
});

test("a line that is not redrawn is whole again after the screen narrows", async () => {
  const phone = await world.paired(LANDSCAPE);
  const question = `${"Really? ".repeat(10)}[y/N]`;
  await phone.open(world.machine, await world.machine.run(`printf '${question}'; read`), "Really");
  await expect.poll(async () => (await phone.rows())[0]).toBe(question);
  await phone.page.setViewportSize(PHONE.viewport);
  await phone.shows(/^Really.*\n.*\[y\/N\]/);
});

test("a draft can still be copied when its session has been closed elsewhere", async () => {
  const phone = await world.paired();
  const id = await phone.newShell();
  await phone.page.getByRole("textbox", { name: "Message" }).fill("a long thought");
  await world.machine.transom("kill", id);
  await phone.page.reload();
  await phone.sees("This session is gone");
  await phone.press("Copy draft");
  await expect.poll(() => phone.clipboard()).toBe("a long thought");
});

test("an offline machine is shown as such, holds up no other, and comes back", async () => {
  const other = await world.anotherMachine();
  await other.run("cat", "asleep");
  const phone = await (await world.paired()).pair(other);
  await phone.sees("asleep");
  await other.transom("down");
  await phone.page.reload();
  await phone.sees("Machine offline");
  await phone.sees("asleep");
  await phone.newShell();

  await phone.press("All sessions");
  await phone.press("Actions for asleep");
  await phone.press("Shell here");
  await phone.sees("Not connected to");
  await phone.press("Rename");
  await phone.page.getByLabel("Name", { exact: true }).fill("awake");
  await phone.press("Save");
  await phone.sees("Not connected to");

  await other.up();
  await expect.poll(() => phone.page.getByText("Connected", { exact: true }).count()).toBe(2);
  await phone.press("Save");
  await expect.poll(() => names(phone)).toContain("awake");
});

/** The process that keeps a session is the parent of its program. */
async function holderOf(id) {
  const { pid } = (await world.machine.json("ls")).find((session) => session.id === id);
  return Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
}

test("a lost session says what happened", async () => {
  const phone = await world.paired();
  const id = await world.machine.run("exec cat", "doomed");
  process.kill(await holderOf(id), "SIGKILL");
  await phone.page.getByRole("link", { name: /doomed.*Lost/ }).tap();
  await phone.sees("This session was lost");
  expect(await phone.page.getByText("Loading…").count()).toBe(0);
});

test("a session that doesn't answer holds up no other's preview", async () => {
  const { machine } = world;
  const holder = await holderOf(await machine.run("exec cat", "frozen"));
  await machine.run("echo still-here; exec cat", "fine");
  process.kill(holder, "SIGSTOP");
  try {
    const phone = await world.paired();
    await phone.sees("still-here");
  } finally {
    process.kill(holder, "SIGCONT");
  }
});
