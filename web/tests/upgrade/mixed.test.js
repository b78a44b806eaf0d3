/** A client, a relay and a daemon that were not all upgraded together. */

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { prepareMachine, startMachine, startRelay } from "../browser/harness/index.js";
import { BUILDS, expectDaemon, forThisTest } from "./builds.js";
import { attach, openWire, upload } from "./wire.js";

/** Every choice of builds that has both in it. */
const MIXES = Object.keys(BUILDS)
  .flatMap((client) => Object.keys(BUILDS).map((relay) => ({ client, relay })))
  .flatMap((mix) => Object.keys(BUILDS).map((daemon) => ({ ...mix, daemon })))
  .filter((mix) => new Set(Object.values(mix)).size > 1);
const CASES = MIXES.flatMap((mix) => ["quic", "ws"].map((transport) => ({ ...mix, transport })));

/** Longer than a new channel's window, so that it arrives only if acknowledgements are understood. */
const FILE = Array.from({ length: 120_000 }, (_, n) => `${n}`).join("\n");

test.for(CASES)("client $client, relay $relay, daemon $daemon, over $transport", async (builds) => {
  const env = { TRANSOM_TRANSPORT: builds.transport };
  const relay = forThisTest(await startRelay({ binaries: BUILDS[builds.relay] }));
  const desk = forThisTest(await startMachine(relay, { binaries: BUILDS[builds.daemon], env }));
  const laptop = forThisTest(prepareMachine(relay, { binaries: BUILDS[builds.client], env }));
  const remotely = (...args) => laptop.transom("-m", "desk", ...args);
  await expectDaemon(desk, builds.daemon);
  expect((await desk.json("status")).uplinks).toMatchObject([{ transport: builds.transport }]);

  await laptop.transom("connect", await desk.pairingLink(), "--as", "desk");
  const id = await remotely("run", "-d", "--name", "echo", "--", "sh", "-c", "echo ready; cat");
  expect(await laptop.json("-m", "desk", "ls")).toMatchObject([{ id, name: "echo" }]);

  const wire = openWire(laptop, "-m", "desk");
  const session = await attach(wire, { id, lastSeq: 0 });
  await expect.poll(session.output).toContain("ready");
  session.type("typed\r");
  await expect.poll(session.output).toContain("typed\r\ntyped\r\n");
  await wire.ask({ type: "submit", id, submitId: "1", text: "sent" });
  await expect.poll(session.output).toContain("sent\r\nsent\r\n");
  expect(readFileSync(await upload(wire, "a.txt", "uploaded"), "utf8")).toBe("uploaded");
  wire.close();

  desk.write("numbers", FILE);
  expect((await remotely("cat", "~/numbers")) === FILE, "the file is whole").toBe(true);

  await remotely("kill", "echo");
  expect(await desk.json("ls")).toEqual([]);
  await desk.transom("revoke", (await desk.json("devices"))[0].id);
  await expect(remotely("ls")).rejects.toThrow("revoked");
});
