/** The two builds that the upgrade tests mix, and relays and machines that run a chosen one. */

import * as fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { BINARIES, scratch, startMachine, startRelay } from "../browser/harness/index.js";

const PROGRAMS = ["transom", "transom-relay"];

/** The folder with each build's programs. */
export const BUILDS = { release: process.env.TRANSOM_RELEASE_BIN, today: BINARIES };

if (!BUILDS.release) throw new Error("TRANSOM_RELEASE_BIN is not set. Run scripts/test-upgrade.");
for (const program of PROGRAMS) {
  const [release, today] = Object.values(BUILDS).map((it) => fs.readFileSync(join(it, program)));
  if (release.equals(today)) throw new Error(`The release's ${program} is the same as today's.`);
}

/**
 * Which build the running daemon is. Both give the same version number, and two builds of one
 * commit can differ in their bytes, so this asks for something that the release doesn't have.
 */
async function buildOfDaemon(machine) {
  const wire = machine.wire();
  const answer = await wire.ask({ type: "clock" }).finally(wire.close);
  return answer.code === "bad_message" ? "release" : "today";
}

/** Disposes of a relay or a machine when the test ends. What was made last goes first. */
export function forThisTest(made) {
  onTestFinished(() => made.dispose());
  return made;
}

/** A folder like `/usr/bin` with the release in it. `upgrade` replaces the files by today's. */
function installRelease() {
  const folder = scratch();
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const install = (build) => {
    for (const program of PROGRAMS) {
      fs.copyFileSync(join(BUILDS[build], program), join(folder, "next"));
      fs.renameSync(join(folder, "next"), join(folder, program));
    }
  };
  install("release");
  return { folder, upgrade: () => install("today") };
}

/**
 * A relay and a machine that run the release. `upgrade` does what the manual says: it replaces
 * the programs, and restarts the relay and the daemon. Sessions find `transom` on their `PATH`.
 */
export async function startRelease(env) {
  const installed = installRelease();
  const binaries = installed.folder;
  const relay = forThisTest(await startRelay({ binaries }));
  const PATH = `${binaries}:${process.env.PATH}`;
  const machine = forThisTest(await startMachine(relay, { binaries, env: { PATH, ...env } }));
  await expectDaemon(machine, "release");
  async function upgrade() {
    installed.upgrade();
    await machine.transom("down");
    await relay.stop();
    await relay.start();
    await machine.up();
    await expectDaemon(machine, "today");
  }
  return { relay, machine, binaries, upgrade };
}

/** Fails unless the running daemon is of this build. */
export async function expectDaemon(machine, build) {
  expect(await buildOfDaemon(machine), "the build of the daemon").toBe(build);
}
