import { signal } from "@preact/signals";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { HistoryReader } from "../../../../src/model/terminal/history-reader";
import { Screen } from "../../../../src/model/terminal/screen";
import { utf8 } from "../../../../src/protocol/bytes";
import { fakeDaemon } from "../../fake-daemon.js";
import { newTerminal } from "./text.js";

beforeEach(() => vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] }));
afterEach(() => vi.useRealTimers());

const SIZE = { cols: 10, rows: 5 };
const LIVE_LINES = 40;
/** Every third line wraps. Each row of it begins with the line's number, at each width in use. */
const textOf = (line) => `${line}`.padEnd(10, ".").repeat(line % 3 ? 1 : 3);

/** A reader, with a session that keeps the lines from `first` up to `end`. */
async function readerOf(end) {
  const live = new Screen(newTerminal(SIZE), {});
  const historyChannel = signal();
  const world = { first: 0, end, renumbered: 0, selected: false, failures: [], live };
  let [daemon, answered] = [undefined, 0];
  const reader = new HistoryReader(
    { id: "s", screen: signal(live), historyChannel },
    {
      newTerminal,
      inGesture: () => false,
      hasSelection: () => world.selected,
      failed: (error) => world.failures.push(error.code),
    },
  );
  const terminal = () => (reader.page.value ?? live).terminal;

  function answer({ reqId, cols, at, before, after }) {
    const rows = [];
    for (let line = world.first; line < world.end; line++) {
      const text = textOf(line - world.renumbered);
      for (let column = 0; column < text.length; column += cols) {
        rows.push({ line, column, text: text.slice(column, column + cols) });
      }
    }
    const upTo = ({ line, column }) => (line - at.line || column - at.column) <= 0;
    const row = Math.max(0, rows.findLastIndex(upTo));
    const [from, to] = [Math.max(0, row - before), Math.min(rows.length, row + after + 1)];
    const page = rows.slice(from, to);
    const start = { line: page[0].line, column: page[0].column };
    const edges = { hasOlder: from > 0, hasNewer: to < rows.length };
    daemon.say({ type: "history", reqId, ref: reqId, start, rows: page.length, ...edges });
    const text = page.map((each, index) => (index && !each.column ? "\r\n" : "") + each.text);
    daemon.chunk(reqId, utf8(text.join("")));
    daemon.say({ type: "eof", ref: reqId });
  }

  Object.assign(world, {
    reader,
    requests: () => daemon.sentOf("readHistory"),
    lineInView(y = 0) {
      const { active } = terminal().buffer;
      return parseInt(active.getLine(active.viewportY + y).translateToString());
    },
    scroll(rows) {
      terminal().scrollLines(rows);
      reader.scrolled(rows);
    },
    /** Rebuilds the live screen, as a snapshot does. */
    async print(count) {
      const first = (world.end += count) - LIVE_LINES;
      const lines = Array.from({ length: LIVE_LINES }, (_, index) => textOf(first + index));
      live.beginSnapshot({ ...SIZE, omitted: first }, world.end);
      void live.write(`\x1bc\x1b]7755;top=${first},0\x07${lines.join("\r\n")}`);
      await vi.advanceTimersByTimeAsync(10);
    },
    connect() {
      [daemon, answered] = [fakeDaemon(), 0];
      historyChannel.value = daemon.channel;
    },
    disconnect() {
      daemon.hangUp();
      historyChannel.value = undefined;
    },
    /** Answers requests and draws pages until there are no more. */
    async settle(reply = answer) {
      for (let round = 0; round < 10; round++) {
        await daemon.settled();
        await vi.advanceTimersByTimeAsync(250);
        await daemon.settled();
        const request = world.requests()[answered];
        if (!request || !historyChannel.value) return;
        answered++;
        reply(request, daemon);
      }
      throw new Error("The reader goes on asking.");
    },
  });
  // As the view does.
  reader.page.subscribe(() => live.terminal.scrollToBottom());
  reader.resize(SIZE);
  world.connect();
  await world.print(0);
  return world;
}

test("only the user's scrolling moves the line at the top", async () => {
  const action = fc.oneof(
    fc.record({ scroll: fc.constantFrom(-900, -250, -7, -1, 1, 7, 250) }),
    fc.record({ resize: fc.constantFrom(10, 20, 30) }),
    fc.record({ print: fc.constantFrom(1, 500) }),
    fc.constantFrom({ reconnect: true }, { settle: true }, { settle: true }),
  );
  const check = async (actions) => {
    const world = await readerOf(2500);
    world.scroll(-30);
    let line = world.lineInView();
    await world.settle();
    for (const { scroll, resize, print, reconnect, settle } of [...actions, { settle: true }]) {
      if (resize) world.reader.resize({ ...SIZE, cols: resize });
      if (print) await world.print(print);
      if (reconnect) world.disconnect();
      if (reconnect) world.connect();
      if (settle) await world.settle();
      if (scroll) {
        world.scroll(scroll);
        line = world.lineInView();
      }
      // At the very end, a wider page has too few rows to keep the line at the top.
      if (!world.reader.page.value || line > 2490) break;
      expect(world.lineInView()).toBe(line);
    }
    expect(world.failures).toEqual([]);
    world.reader.dispose();
  };
  const actions = fc.array(action, { maxLength: 14, size: "max" });
  await fc.assert(fc.asyncProperty(actions, check), { seed: 14, numRuns: 40 });
});

test("scrolling passes every line up to the first, and then down to the live screen", async () => {
  const world = await readerOf(2000);
  const travel = async (rows, arrived) => {
    for (let line = world.lineInView(); !arrived(); line = world.lineInView()) {
      world.scroll(rows);
      await world.settle();
      expect(Math.sign(world.lineInView() - line)).toBe(Math.sign(rows));
      expect(Math.abs(world.lineInView() - line)).toBeLessThan(Math.abs(rows));
    }
  };
  await travel(-100, () => world.lineInView() === 0);
  await world.print(700);
  await travel(100, () => !world.reader.page.value);
  expect(world.lineInView(SIZE.rows - 1)).toBe(2699);
});

test("offline, the live screen scrolls and nothing spins; the page comes with the connection", async () => {
  const world = await readerOf(2000);
  world.disconnect();
  world.scroll(-500);
  await world.settle();
  expect([world.lineInView(), world.reader.waiting.value]).toEqual([1960, false]);
  world.connect();
  expect(world.reader.waiting.value).toBe(true);
  await world.settle();
  world.scroll(-5);
  expect([world.lineInView(), world.reader.waiting.value]).toEqual([1957, false]);
});

test("text that the session has dropped stays until it has been read, and the live screen follows", async () => {
  const world = await readerOf(2000);
  world.scroll(-30);
  await world.settle();
  await world.print(5000);
  world.first = 4000;
  world.scroll(-900);
  const line = world.lineInView();
  await world.settle();
  world.scroll(-5);
  await world.settle();
  expect([world.lineInView(), world.requests().length]).toEqual([line - 3, 2]);
  world.scroll(933);
  await world.settle();
  expect(world.lineInView()).toBeLessThan(2000);
  world.scroll(10);
  await world.settle();
  expect([world.reader.page.value, world.lineInView(SIZE.rows - 1)]).toEqual([undefined, 6999]);
});

test("when the history is cleared and printed again, the live screen follows what was read", async () => {
  const world = await readerOf(2000);
  world.scroll(-30);
  await world.settle();
  world.first = world.renumbered = 1990;
  await world.print(1990);
  for (let line = 0; world.reader.page.value; await world.settle()) {
    expect(world.lineInView()).toBeGreaterThanOrEqual(line);
    line = world.lineInView();
    world.scroll(2);
  }
});

test("a history that loses its oldest lines can still be read from there on", async () => {
  const world = await readerOf(3000);
  world.reader.reveal({ line: 0, column: 0 });
  await world.settle();
  world.first = 50;
  for (const rows of [800, 800]) {
    world.scroll(rows);
    await world.settle();
  }
  expect(world.lineInView()).toBe(960);
});

test("a selection holds the next page back until the edge", async () => {
  const world = await readerOf(2000);
  world.selected = true;
  world.scroll(-10);
  await world.settle();
  expect(world.reader.page.value).toBeUndefined();
  world.scroll(-500);
  expect([world.lineInView(), world.reader.page.value]).toEqual([1960, expect.anything()]);
});

test("a match is shown in the middle, from the same page if that has it", async () => {
  const world = await readerOf(5000);
  for (const [line, requests] of [
    [100, 1],
    [200, 1],
    [4000, 2],
  ]) {
    world.reader.reveal({ line, column: 0 });
    await world.settle();
    expect([world.lineInView(2), world.requests().length]).toEqual([line, requests]);
  }
});

test("a match stays in the middle when the phone is turned", async () => {
  const world = await readerOf(5000);
  world.reader.resize({ cols: 10, rows: 40 });
  world.reader.reveal({ line: 100, column: 0 });
  await world.settle();
  world.reader.resize({ cols: 30, rows: 16 });
  await world.settle();
  expect(world.lineInView(8)).toBe(100);
});

test("a refusal is reported once, and ends the wait", async () => {
  const world = await readerOf(2000);
  world.scroll(-500);
  await world.settle(({ reqId }, daemon) => daemon.say({ type: "error", reqId, code: "failed" }));
  expect([world.failures, world.reader.waiting.value]).toEqual([["failed"], false]);
});
