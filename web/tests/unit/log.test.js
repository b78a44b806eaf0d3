import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { logConnectionFailure, logError, logRefusal, recentErrors } from "../../src/platform/log";

test("the log is bounded, and a fault that repeats is counted in one entry", () => {
  for (let machine = 0; machine < 100; machine++) logConnectionFailure(`${machine}`, "busy");
  logRefusal("spawn", "denied");
  for (let attempt = 0; attempt < 100; attempt++) logConnectionFailure("a", "relayDown");
  expect(recentErrors()).toHaveLength(30);
  expect(recentErrors().slice(0, 2)).toMatchObject([
    { what: "connection: relayDown", count: 100 },
    { what: "request spawn: denied", count: 1 },
  ]);
});

test("no part of an error's message is kept, even if it looks like a stack", () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const piece = fc.oneof(
    fc.string(),
    fc.constant("\n    at https://relay.test/assets/MARK.js:1:2"),
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    const message = `MARK${pieces.join("")}`;
    const error = new TypeError(message);
    error.stack = `TypeError: ${message}\n    at f (https://relay.test/assets/index-a.js:3:4)`;
    logError("listener", error);
    expect(recentErrors()[0].what).toBe("listener: TypeError at index-a.js:3:4");
    logError("listener", message);
    expect(JSON.stringify(recentErrors())).not.toContain("MARK");
  });
  fc.assert(property, { seed: 1 });
});
