import { expect, test } from "vitest";
import { describeExit, shortPath } from "../../../src/model/describe";

test("sessions are described in plain words", () => {
  expect(describeExit({ code: 137, signal: 9, reason: "exited" })).toBe("Killed by SIGKILL");
  expect(describeExit({ code: 143, signal: 15, reason: "runtime_limit" })).toMatch(/time limit/);
  expect(["/home/al/x", "/home/alf"].map((path) => shortPath(path, "/home/al"))).toEqual([
    "~/x",
    "/home/alf",
  ]);
});
