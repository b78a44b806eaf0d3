/** Git repositories under a machine's home, and the parts of the Changes page that shows them. */

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { naming, topPage } from "./reading.js";

/** A repository on the branch `main`. With `files`, they are its first commit. */
export function makeRepository(machine, name, files) {
  const root = join(machine.home, name);
  const git = (...args) =>
    execFileSync("git", args, { cwd: root, env: machine.env, encoding: "utf8", stdio: "pipe" });
  const write = (files) => {
    for (const [path, content] of Object.entries(files)) machine.write(join(name, path), content);
  };
  const commit = (message, files) => {
    write(files);
    git("add", "--all");
    git("commit", "--message", message);
  };
  fs.mkdirSync(root, { recursive: true });
  git("init", "--initial-branch=main");
  git("config", "user.name", "Ada");
  git("config", "user.email", "ada@example.com");
  if (files) commit("first", files);
  return { root, git, write, commit };
}

/** A device on the Changes page of a session in `directory`, which runs `then` there. */
export async function openChanges(world, directory, { then = "exec cat", ...options } = {}) {
  const device = await naming(world, {}, options);
  const id = await world.machine.run(`cd '${directory}'; echo arrived; ${then}`);
  await device.open(world.machine, id, "arrived");
  await device.press("Files");
  await device.page.getByRole("tab", { name: "Changes" }).tap();
  return device;
}

/** The section of a changed file. One that is staged in part has two. */
export const changeOf = (device, path) =>
  topPage(device)
    .locator(".change")
    .filter({ has: device.page.getByRole("group", { name: path, exact: true }) });

/** The rows that are drawn in a section, as in "12 + text". */
export const rowsIn = (section) =>
  section
    .locator(".change-row")
    .evaluateAll((rows) =>
      rows.map(({ children }) => `${children[0].textContent.trim()} ${children[1].textContent}`),
    );

export const pressIn = (section, name) => section.getByRole("button", { name, exact: true }).tap();
