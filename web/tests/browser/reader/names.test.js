/** A tapped name opens the file that it meant where it was printed, with real gcc, make and tmux. */

import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { until, useWorld } from "../harness/index.js";
import { backToTerminal, reads, topPage } from "./reading.js";

const world = useWorld();

const source = (place) => `/* in ${place} */\nint main(void) {\n  return ${place}_missing;\n}\n`;

/** A phone with a shell in a repository that has a `main.c` in two places. */
async function shellInProject(name) {
  const { machine } = world;
  machine.write(`${name}/main.c`, source("root"));
  machine.write(`${name}/sub/main.c`, source("sub"));
  machine.write(`${name}/sub/Makefile`, "all:\n\t@echo main.c:2: made\n");
  machine.write(`${name}/Makefile`, "all:\n\t@cd sub && gcc -c main.c\n");
  machine.write(`${name}/lint.sh`, "cd sub && echo main.c:1: linted\n");
  execFileSync("git", ["init", "--quiet", "--initial-branch=trunk", join(machine.home, name)]);
  const [device, id] = await Promise.all([
    world.paired(),
    machine.run(`cd ${name}; PS1='$ ' exec bash --norc`),
  ]);
  await device.open(machine, id, "$");
  return { device, id };
}

/** Waits for `output`, and for the prompt after it. */
async function run(device, command, output = command.slice(0, 30)) {
  await device.send(command);
  await until(async () => {
    const screen = (await device.rows()).join("\n");
    return screen.includes(output) && /^\$\s*$/m.test(screen.slice(screen.lastIndexOf(output)));
  }, `"${command}" to end`);
}

async function opens(device, text, content) {
  await device.tapText(text);
  await reads(device, content);
  await backToTerminal(device);
}

const rowsOf = (device) => topPage(device).locator(".file-row .grow").allTextContents();

test("a name outlives a cd, a rotation, a reload, the daemon and the session", async () => {
  const { device, id } = await shellInProject("kept");
  await run(device, "cd sub");
  await run(device, "gcc -c main.c", "main.c:3:");
  await run(device, "cd ..");
  await opens(device, "main.c:3:", "in sub");

  await device.page.setViewportSize({ width: 700, height: 600 });
  await device.shows(/error: .sub_missing. undeclared/);
  await opens(device, "main.c:3:10: error", "in sub");

  await run(device, "ls main.c*; echo listed", "\nlisted");
  await world.machine.transom("down");
  await device.press("Files");
  await device.sees("Recent");
  await device.page.reload();
  await topPage(device).getByRole("tabpanel").waitFor();
  await device.sees(/offline/i);
  expect(await topPage(device).textContent()).not.toContain("No files named");
  await world.machine.up();
  await expect.poll(() => rowsOf(device)).toContain("main.c~/kept/sub");
  await backToTerminal(device);
  await opens(device, "main.c:3:10: error", "in sub");
  await opens(device, "main.c", "in root");

  // `send` would wait for the message box, which goes with the session.
  await device.page.getByRole("textbox", { name: "Message" }).fill("exit");
  await device.press("Send");
  await until(async () => (await world.machine.json("ls")).find((it) => it.id === id).exit);
  await device.page.reload();
  await opens(device, "main.c: In", "in sub");
});

test("a command that runs elsewhere gives the file that it meant, or a choice", async () => {
  const { device } = await shellInProject("builds");
  await run(device, "(cd sub && gcc -c main.c)", "main.c:3:");
  await opens(device, "main.c:3:", "in sub");
  // The command line decides, also once the quoted line has been mended.
  await run(device, "clear; (cd sub; echo main.c:4)", "main.c:4");
  await opens(device, "main.c:4", "in sub");
  // Only the quoted line tells where this recipe went.
  await run(device, "clear; make", "main.c:3:");
  await opens(device, "main.c:3:", "in sub");
  await run(device, "clear; make -C sub", "main.c:2: made");
  await opens(device, "main.c:2", "in sub");

  await run(device, "sh lint.sh", "linted");
  await device.tapText("main.c:1");
  await device.sees("Which main.c?");
  expect((await rowsOf(device)).sort()).toEqual(["main.cbuilds", "main.cbuilds/sub"]);
  await backToTerminal(device);

  await run(device, "clear; ls", "main.c");
  await opens(device, "main.c", "in root");
  await run(device, "cd sub; echo main.c:2; cd ..", "\nmain.c:2");
  await device.page.reload();
  await device.shows("main.c:2");
  await device.press("Files");
  await expect.poll(() => rowsOf(device)).toContain("main.c~/builds/sub");
});

test("git's names and those of a piped listing don't open a namesake", async () => {
  const { device } = await shellInProject("gits");
  await run(device, "ls sub | cat", "main.c");
  await opens(device, "main.c", "in sub");
  await run(device, "git add .; cd sub");
  await run(device, "git diff --quiet main.c");
  await opens(device, "main.c", "in sub");
  await run(device, "rm main.c");
  await run(device, "git status -s .", "AD main.c");
  await device.tapText("main.c");
  await device.sees("It may have been deleted");
  expect(await rowsOf(device)).toEqual(["main.cgits"]);
});

test("a name keeps its meaning in a page of history, and in a full-screen program", async () => {
  const { device } = await shellInProject("pages");
  await run(device, "(cd sub; echo main.c:2 needle)", "\nmain.c:2");
  await run(device, "seq 3000", "\n3000");
  await device.page.reload();
  await device.shows("3000");
  await device.press("Session menu");
  await device.press("Find in history");
  await device.page.getByRole("textbox", { name: "Find in history" }).fill("needle");
  await opens(device, "main.c:2", "in sub");

  await device.page.reload();
  for (const [place, content] of [
    ["sub", "in sub"],
    [".", "in root"],
  ]) {
    await device.send(`(cd ${place}; echo main.c:2 of ${place} | less)`);
    await device.shows(new RegExp(`^main.c:2 of ${place}\\n[^]*END`, "m"));
    await opens(device, "main.c:2", content);
    await device.send("q");
    await device.shows("| less)");
  }
});

test.for([
  ["-L", "elsewhere"],
  ["-S", "../socket"],
])("in tmux %s, each pane has its own directory", async ([option, socket]) => {
  const { machine } = world;
  const name = `panes${option}`;
  const { device } = await shellInProject(name);
  const other = join(machine.write(`other${option}/main.c`, source("other")), "..");
  execFileSync("git", ["init", "--quiet", "--initial-branch=side", other]);
  const env = { ...machine.env, TMUX_TMPDIR: machine.home };
  const tmux = (...words) =>
    execFileSync("tmux", [option, socket, ...words], { env, cwd: join(machine.home, name) });
  const shell = `PS1='$ ' exec bash --norc`;
  tmux("-f", "/dev/null", "new", "-d", shell);
  const server = Number(tmux("display", "-p", "#{pid}"));
  onTestFinished(() => (process.kill(server, "SIGCONT"), process.kill(server, "SIGTERM")));
  // People wrap tmux in a script of the same name.
  const wrapper = machine.write("bin/tmux", '#!/bin/sh\ntmux "$@"\necho detached\n');
  chmodSync(wrapper, 0o755);
  const program = option === "-L" ? "tmux" : "~/bin/tmux";
  await device.send(`TMUX_TMPDIR=~ ${program} ${option} ${socket} attach`);
  await device.shows("[0]");

  await run(device, "cd sub");
  await run(device, "echo main.c:1", "\nmain.c:1");
  await opens(device, "main.c:1", "in sub");
  tmux("split-window", option === "-L" ? "-v" : "-h", "-c", other, shell);
  tmux("send-keys", "echo main.c:$((1+1))", "Enter");
  await opens(device, "main.c:2", "in other");
  await opens(device, "main.c:1", "in sub");

  await device.press("Files");
  await device.page.getByRole("tab", { name: "Changes" }).tap();
  await device.sees("On branch side");
  await device.press("Back");
  await device.page.getByRole("tab", { name: "Browse" }).tap();
  await device.sees(`~/other${option}`);
  if (option === "-S") return;

  process.kill(server, "SIGSTOP");
  await device.page.getByRole("tab", { name: "Changes" }).tap();
  await device.sees("tmux isn't answering");
  process.kill(server, "SIGCONT");
  await backToTerminal(device);

  // After a `cd`, the pane's directory no longer says where the name was printed.
  tmux("select-pane", "-U");
  await device.send("cd ..");
  await until(() => `${tmux("display", "-p", "#{pane_current_path}")}`.trim().endsWith(name));
  await device.tapText("main.c:1");
  await device.sees("Which main.c?");
  expect(await rowsOf(device)).toEqual([`main.c${name}/sub`, `main.c${name}`]);
});
