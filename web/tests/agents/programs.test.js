/** Messages from the phone reach shells, vim and sudo. */

import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { useWorld } from "../browser/harness/index.js";
import { requireSandbox } from "./agents.js";

requireSandbox();
const world = useWorld();

async function phoneIn(script, ready) {
  const phone = await world.paired();
  await phone.open(world.machine, await world.machine.run(script), ready);
  return phone;
}

test.each([
  ["bash --norc", "read -s -p Secret: a"],
  ["zsh -f", "read -s 'a?Secret:'"],
  ["fish --no-config", "read -s -P Secret: a"],
])("commands of several lines and a password go through in %s", async (shell, ask) => {
  const phone = await phoneIn(`exec ${shell}`, /[#$%>]$/m);
  await phone.send("echo 'one 日本' >lines\necho two >>lines; echo do''ne");
  await phone.shows(/^done$/m);
  expect(world.machine.read("lines")).toBe("one 日本\ntwo\n");
  await phone.send(ask);
  await phone.shows(/^Secret:$/m);
  await phone.send("hunter2");
  await phone.send('echo "was-$a"');
  await phone.shows("was-hunter2");
});

test("text goes into vim, and a command onto its command line", async () => {
  const phone = await phoneIn("exec vim --clean notes", "~");
  await phone.send("i");
  await phone.send("first\nsecond");
  await phone.press("Esc");
  await phone.send(":");
  await phone.send("write");
  await expect.poll(() => world.machine.read("notes")).toBe("first\nsecond\n\n");
});

test.each([
  ["hidden", "", "sudo id -un"],
  ["shown as stars", "Defaults pwfeedback", "sudo id -un"],
  ["asked behind another terminal", "", "script -qc 'sudo id -un' /dev/null"],
])("sudo takes a password that is %s", async (_, setting, command) => {
  const hash = execFileSync("openssl", ["passwd", "-6", "hunter2"], { encoding: "utf8" }).trim();
  const rules = `Defaults timestamp_timeout=0, !lecture, !syslog, !fqdn\n${setting}\nnobody ALL=/usr/bin/id\n`;
  // These stand in for the system's files, in this session's own view of the file system.
  const files = { shadow: `nobody:${hash}:20000::::::\n`, sudoers: rules };
  const mounts = Object.entries(files).map(([name, content]) => {
    const path = world.machine.write(name, content);
    chmodSync(path, 0o440);
    return `mount --bind ${path} /etc/${name}`;
  });
  const [, , user, group] = /^nobody:.*/m.exec(readFileSync("/etc/passwd", "utf8"))[0].split(":");
  const shell = `setpriv --reuid ${user} --regid ${group} --clear-groups bash --norc`;
  const script = `${mounts.join("; ")}; mount -t tmpfs tmpfs /run; cd /; exec ${shell}`;
  const phone = await phoneIn(`exec unshare --mount sh -ec '${script}'`, /\$$/m);
  await phone.send(command);
  await phone.shows("password for nobody:");
  await phone.send("hunter2");
  await phone.shows(/^root$/m);
});
