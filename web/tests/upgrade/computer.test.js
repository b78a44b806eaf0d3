/** What the release left on a computer, stored or still running, under today's build. */

import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { prepareMachine, until } from "../browser/harness/index.js";
import { PUSH_ENV, startPushService } from "../browser/harness/push.js";
import { startSubscriber } from "../browser/harness/subscriber.js";
import { forThisTest, startRelease } from "./builds.js";
import { attach, openWire, upload } from "./wire.js";

const lines = (from, to) => Array.from({ length: to - from + 1 }, (_, n) => from + n).join("\r\n");
const sessionOf = async (machine, id) => (await machine.json("ls")).find((it) => it.id === id);

test("the identity, the settings, the devices and their keys are kept", async () => {
  const { relay, machine, binaries, upgrade } = await startRelease();
  const laptop = forThisTest(prepareMachine(relay, { binaries }));
  for (const name of ["lost", "desk"]) {
    await laptop.transom("connect", await machine.pairingLink(), "--as", name);
  }
  await machine.transom("revoke", (await machine.json("devices"))[0].id);
  const devices = async () =>
    (await machine.json("devices")).map((it) => ({ ...it, connected: 0 }));
  const paired = await devices();
  expect(paired).toHaveLength(1);

  await upgrade();
  expect(await machine.json("status")).toMatchObject({ machineId: machine.id, relay: relay.url });
  expect(await machine.transom("config", "get", "relay", "--show-secret")).toBe(relay.joinLink);
  expect(await devices()).toMatchObject(paired);
  expect(await laptop.json("-m", "desk", "ls")).toEqual([]);
  await expect(laptop.json("-m", "lost", "ls")).rejects.toThrow("revoked");
});

test("an exited session keeps its screen, history and status, and the inbox its files", async () => {
  const { machine, upgrade } = await startRelease();
  const id = await machine.run("echo ran >> runs; seq 500; exit 3", "build");
  await until(async () => (await sessionOf(machine, id)).state === "exited");
  await machine.transom("pin", id);
  const uploader = openWire(machine);
  const uploaded = await upload(uploader, "notes.txt", "from before").finally(uploader.close);
  const [listed, screen] = [await sessionOf(machine, id), await machine.transom("peek", id)];
  expect(listed).toMatchObject({ name: "build", pinned: true, exit: { code: 3 } });

  await upgrade();
  expect(await sessionOf(machine, id)).toMatchObject(listed);
  expect(await machine.transom("peek", id)).toBe(screen);
  const wire = openWire(machine);
  await expect.poll((await attach(wire, { id, history: 1000 })).output).toContain(lines(1, 500));
  await machine.transom("restart", "-d", "build");
  await expect.poll(() => machine.read("runs")).toBe("ran\nran\n");

  expect(await upload(wire, "notes.txt", "from after")).not.toBe(uploaded);
  expect(readFileSync(uploaded, "utf8")).toBe("from before");
});

test("a running session keeps its process and history, and takes keys, sizes and signals", async () => {
  const { machine, upgrade } = await startRelease();
  const id = await machine.run("seq 500; PS1='$ ' exec bash --norc", "shell");
  await until(async () => (await machine.transom("peek", id)).endsWith("$"));
  const { pid } = await sessionOf(machine, id);

  await upgrade();
  expect(await sessionOf(machine, id)).toMatchObject({ pid, state: "running", name: "shell" });
  const wire = openWire(machine);
  // Only a holder of the release refuses this, so it shows that the session still has its own.
  expect(await wire.ask({ type: "discardInput", id })).toMatchObject({ code: "unsupported" });
  const shell = await attach(wire, { id, history: 1000 });
  await expect.poll(shell.output).toContain(lines(1, 500));

  shell.resize(61, 17);
  await expect.poll(() => sessionOf(machine, id)).toMatchObject({ cols: 61, rows: 17 });
  shell.type('echo "$$ is $(stty size)"; sleep 600\r');
  await expect.poll(shell.output).toContain(`${pid} is 17 61`);
  await expect.poll(() => sessionOf(machine, id)).toMatchObject({ foreground: "sleep" });
  await wire.ask({ type: "signal", id, sig: "term" });
  await expect.poll(shell.output).toContain("Terminated");

  await machine.transom("rename", id, "renamed");
  shell.type("exit 7\r");
  await expect
    .poll(() => sessionOf(machine, id))
    .toMatchObject({ name: "renamed", exit: { code: 7, reason: "exited" } });
  expect(await machine.transom("peek", id)).toContain("Terminated");
});

test("a push subscription is kept, and a session from before can still notify", async () => {
  const { relay, machine, upgrade } = await startRelease(PUSH_ENV);
  const service = await startPushService(relay);
  onTestFinished(service.close);
  const { mailbox, subscribed, close } = await startSubscriber(machine, service);
  close();
  expect(subscribed.type).toBe("ok");
  await machine.run("until [ -e go ]; do sleep 0.05; done; transom notify Deployed; cat");

  await upgrade();
  machine.write("go", "");
  await expect.poll(mailbox.delivered).toMatchObject([{ body: "Deployed" }]);
});
