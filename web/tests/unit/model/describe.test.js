import { expect, test } from "vitest";
import { describeExit, inOrder, matches, nameOf, shortPath } from "../../../src/model/describe";

test("sessions are described in plain words", () => {
  expect(describeExit({ code: 137, signal: 9, reason: "exited" })).toBe("Killed by SIGKILL");
  expect(describeExit({ code: 143, signal: 15, reason: "runtime_limit" })).toMatch(/time limit/);
  expect(["/home/al/x", "/home/alf"].map((path) => shortPath(path, "/home/al"))).toEqual([
    "~/x",
    "/home/alf",
  ]);
});

test("decisions come first, then finished agents, then whatever else waits", () => {
  const sessions = [
    { id: "decision", state: "running", activity: "waiting" },
    { id: "finished", state: "running", activity: "waiting" },
    { id: "bell", state: "running", activity: "waiting", pinned: true },
    { id: "pinned", state: "exited", activity: "idle", pinned: true },
    { id: "working", state: "running", activity: "working" },
  ];
  const agents = [
    { id: "working", state: "working" },
    { id: "finished", state: "finished" },
    { id: "decision", state: "needs_decision" },
  ];
  expect(inOrder(sessions, agents)).toEqual(sessions);
});

const ENDED = {
  name: "",
  title: "",
  foreground: "",
  cwd: "/",
  exit: { code: 2, reason: "exited" },
};

test("an ended session is named after its command, without the login shell around it", () => {
  const commands = [
    ["/bin/bash", "-l", "-i", "-c", "make -j"],
    ["/bin/zsh", "-l"],
    ["make", "-j"],
  ];
  expect(commands.map((cmd) => nameOf({ ...ENDED, cmd }))).toEqual(["make -j", "zsh", "make -j"]);
});

test("a search finds how a session ended, and why it waits", () => {
  const session = { ...ENDED, cmd: ["make"], notice: "Deploy?" };
  const found = ["failed 2", "deploy", "finished"].map((query) => matches(query, session, []));
  expect(found).toEqual([true, true, false]);
});
