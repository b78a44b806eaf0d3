import headless from "@xterm/headless";
import { afterEach, expect, test, vi } from "vitest";
import { PathScanner } from "../../../src/features/reader/links/path-scanner";
import { TerminalLinks } from "../../../src/features/reader/links/terminal-links";
import { TerminalText } from "../../../src/features/reader/links/terminal-text";

// Underlines need a page.
vi.mock("../../../src/features/reader/links/underlines", () => ({
  Underlines: class {
    draw() {}
    remove() {}
  },
}));

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

async function terminalWith(output) {
  const terminal = new headless.Terminal({ cols: 40, rows: 5, allowProposedApi: true });
  await new Promise((parsed) => terminal.write(output, parsed));
  vi.useFakeTimers();
  return terminal;
}

test("after a slow scan, output must pause for longer before the next", async () => {
  const text = new TerminalText(await terminalWith(""));
  const onScan = vi.fn();
  const scanner = new PathScanner(text, undefined, onScan, new AbortController().signal);
  const msUntilScan = async () => {
    const began = Date.now();
    scanner.scanSoon();
    await vi.advanceTimersToNextTimerAsync();
    return Date.now() - began;
  };
  // Only the first scan takes any time.
  vi.spyOn(performance, "now").mockReturnValue(80).mockReturnValueOnce(0);

  expect(await msUntilScan()).toBe(50);
  expect(await msUntilScan()).toBe(4 * 80);
  text.terminal.resize(30, 5);
  await msUntilScan();
  expect(await msUntilScan()).toBe(50);
  expect(onScan).toHaveBeenCalledTimes(4);
});

/** Writes `output` every 20 ms for two seconds, and returns the time of each scan. */
async function scansDuring(output) {
  const text = new TerminalText(await terminalWith(""));
  const times = [];
  const onScan = () => times.push(Date.now());
  const scanner = new PathScanner(text, undefined, onScan, new AbortController().signal);
  for (let ms = 0; ms < 2000; ms += 20) {
    text.terminal.write(output, () => scanner.scanSoon());
    await vi.advanceTimersByTimeAsync(20);
  }
  return times;
}

test("output that never pauses is scanned every 400 ms", async () => {
  const times = await scansDuring("\r.");
  expect(times.length).toBeGreaterThanOrEqual(3);
  expect(times[2] - times[1]).toSatisfy((ms) => ms >= 400 && ms <= 440);
});

test("a flood is not scanned", async () => {
  expect(await scansDuring("\r\n".repeat(5))).toEqual([]);
});

/** Taps a path that the daemon says nothing about until `answer` is called. */
async function tapPath() {
  const terminal = await terminalWith("src/a.rs\r\n");
  const matches = [{ path: "/src/a.rs", kind: "file" }];
  const located = { entries: [{ path: "src/a.rs", matches }], tried: [], complete: true };
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const files = { request: () => released.then(() => located) };
  const open = vi.fn();
  const links = new TerminalLinks(terminal, { files }, { open, onResolved() {} });
  links.tap({ col: 2, row: 0 });
  return { links, open, answer: () => (release(), vi.advanceTimersByTimeAsync(0)) };
}

test("a tap is pending until the daemon answers, and then opens its file", async () => {
  const { links, open, answer } = await tapPath();
  await vi.advanceTimersByTimeAsync(5000);
  expect(links.tapPending).toBe(true);
  await answer();
  expect(links.tapPending).toBe(false);
  expect(open.mock.calls).toMatchObject([[{ kind: "file", path: "/src/a.rs" }]]);
});

test("a tap that is answered too late is no longer pending, and opens nothing", async () => {
  const { links, open, answer } = await tapPath();
  await vi.advanceTimersByTimeAsync(10_001);
  expect(links.tapPending).toBe(false);
  await answer();
  expect(open).not.toHaveBeenCalled();
});
