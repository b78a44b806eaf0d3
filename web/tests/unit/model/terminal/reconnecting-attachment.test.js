import { signal } from "@preact/signals";
import xterm from "@xterm/headless";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { utf8 } from "../../../../src/protocol/bytes";
import { Screen } from "../../../../src/model/terminal/screen";
import { ReconnectingAttachment } from "../../../../src/model/terminal/reconnecting-attachment";
import { fakeDaemon } from "../../fake-daemon.js";

const SIZE = { cols: 20, rows: 4 };
const COPY = "\x1b]52;c;aGk=\x07";
let daemon, connection, attachment, noticed;

/** Lets the channel, then xterm.js's timers, then the channel again, run out. */
async function pass(ms = 20) {
  await daemon.settled();
  await vi.advanceTimersByTimeAsync(ms);
  await daemon.settled();
}

const numbered = (from, to) =>
  Array.from({ length: to - from }, (_, i) => `${from + i}`).join("\r\n");
const top = (line) => `\x1b]7755;top=${line},0\x1b\\`;
const terminal = () => attachment.screen.value.terminal;
const lineAt = (row) => terminal().buffer.active.getLine(row).translateToString(true);
const topLine = () => lineAt(terminal().buffer.active.viewportY);
const typed = () => daemon.sentOf(1).map(({ ref, payload }) => [ref, `${Buffer.from(payload)}`]);

function snapshot(ref, text, { omitted = 0, seq = 100 } = {}) {
  daemon.say({ type: "snapshotBegin", ref, ...SIZE, omitted });
  daemon.output(ref, `\x1bc${text}`);
  daemon.say({ type: "snapshotEnd", ref, seq });
  return pass();
}

async function answerAttach(ref, fields) {
  await pass();
  const request = daemon.sentOf("attach").at(-1);
  const { reqId } = request;
  daemon.say({
    type: "attached",
    reqId,
    ref,
    ...SIZE,
    head: 100,
    credit: 99,
    snapshot: true,
    ...fields,
  });
  await pass();
  return request;
}

async function reconnect() {
  daemon.hangUp();
  await pass();
  daemon = fakeDaemon();
  connection.channel.value = daemon.channel;
}

beforeEach(async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  daemon = fakeDaemon();
  noticed = [];
  connection = { channel: signal(daemon.channel), state: signal("online") };
  const effects = { bell: () => noticed.push("bell"), clipboard: (text) => noticed.push(text) };
  attachment = new ReconnectingAttachment(connection, "s", {
    newScreen: () => new Screen(new xterm.Terminal({ allowProposedApi: true }), effects),
    busy: () => false,
    inUse: () => false,
    inputLost: (how) => noticed.push(how),
    holding() {},
    pasteCut: (why) => noticed.push(`paste ${why}`),
  });
  attachment.resize(SIZE);
  attachment.watch(true);
  await answerAttach(1);
});
afterEach(() => vi.useRealTimers());

test("the viewer answers no query", async () => {
  const answers = [];
  terminal().onData((data) => answers.push(data));
  await snapshot(1, "");
  daemon.output(1, "\x1b[c\x1b[>c\x1b[5n\x1b[6n\x1b[?6n\x1b[?1$p\x1b[4$p\x1b[>q\x1b[?u\x1b[18t");
  daemon.output(1, "\x1bP$qm\x1b\\\x1b]11;?\x07\x1b]52;c;?\x07done");
  await pass();
  expect([lineAt(0), answers, noticed]).toEqual(["done", [], []]);
});

test("it resumes from its offset, and only what is new rings or offers the clipboard", async () => {
  await snapshot(1, `a\x07${COPY}`);
  daemon.output(1, "é");
  await pass();
  await reconnect();
  const replay = `b\x07${COPY}`;
  const request = await answerAttach(2, { snapshot: false, seq: 102, head: 102 + replay.length });
  daemon.output(2, `${replay}c\x07${COPY}`);
  await pass();
  expect([request.lastSeq, lineAt(0), noticed]).toEqual([102, "aébc", ["bell", "hi"]]);
});

test("a snapshot that is cut off leaves the screen and its offset as they were", async () => {
  await snapshot(1, "old");
  daemon.say({ type: "snapshotBegin", ref: 1, ...SIZE, omitted: 0 });
  daemon.output(1, "\x1bcha");
  await pass();
  await reconnect();
  expect([(await answerAttach(2)).lastSeq, lineAt(0)]).toEqual([100, "old"]);
});

test("a change of size takes effect at its place in the output", async () => {
  await snapshot(1, "");
  daemon.output(1, "\x1b[999Cx\r\n");
  daemon.say({ type: "size", ref: 1, cols: 30, rows: 4 });
  daemon.output(1, "\x1b[999Cy");
  await pass();
  expect([lineAt(0).length, lineAt(1).length]).toEqual([20, 30]);
});

test("a viewer that gives the size back stays attached without one, even when it types", async () => {
  await snapshot(1, "");
  attachment.releaseSize();
  const request = await answerAttach(2, { snapshot: false, seq: 100 });
  expect(request).toMatchObject({ lastSeq: 100 });
  expect(request).not.toHaveProperty("cols");
  attachment.type(utf8("a"));
  attachment.releaseSize();
  await pass();
  expect(daemon.sentOf("detach")).toEqual([{ type: "detach", ref: 1 }]);
  expect(daemon.sentOf("watch").at(-1)).toEqual({ type: "watch", ref: 2, visible: true });
  expect([typed(), daemon.sentOf("resize")]).toEqual([[[2, "a"]], []]);
});

test("without pages, the rest of the history is swapped in at rest, at the same place", async () => {
  expect(daemon.sentOf("attach")[0]).toMatchObject({ history: 200, ...SIZE });
  await snapshot(1, numbered(90, 100), { omitted: 90 });
  terminal().scrollLines(-3);
  await pass(2000);
  expect(await answerAttach(2)).toEqual({ type: "attach", id: "s", refill: false, reqId: 2 });
  daemon.output(1, "!");
  await snapshot(2, numbered(0, 100));
  expect(lineAt(0)).toBe("90");

  daemon.output(2, "!");
  await pass();
  expect([lineAt(0), topLine(), lineAt(99)]).toEqual(["0", "93", "99!"]);
  attachment.type(utf8("k"));
  await pass();
  expect([daemon.sentOf("detach"), typed()]).toEqual([[{ type: "detach", ref: 2 }], [[1, "k"]]]);
});

test("with pages, no more history is fetched at rest", async () => {
  daemon.say({ type: "welcome", caps: ["terminal"] });
  await snapshot(1, `${top(90)}${numbered(90, 100)}`, { omitted: 90 });
  await pass(10_000);
  expect(attachment.historyChannel.value).toBe(daemon.channel);
  expect(daemon.sentOf("attach").length).toBe(1);
});

test.each([
  ["an older daemon", [], top(0)],
  ["an older holder", ["terminal"], ""],
])("%s is never asked for pages", async (_, caps, state) => {
  daemon.say({ type: "welcome", caps });
  await snapshot(1, `${state}text`);
  expect([attachment.paged.value, attachment.historyChannel.value]).toEqual([false, undefined]);
});

test("a change of rows renews the screen under output, and no output is drawn twice", async () => {
  daemon.say({ type: "welcome", caps: ["terminal"] });
  await snapshot(1, top(0));
  daemon.say({ type: "size", ref: 1, cols: 20, rows: 3 });
  for (const dot of "......") {
    daemon.output(1, dot);
    await pass(100);
  }
  expect(await answerAttach(2)).toMatchObject({ history: 200 });
  await snapshot(2, `${top(0)}fresh ab`, { seq: 108 });
  daemon.output(1, "a");
  daemon.output(1, "bc");
  await pass();
  expect(lineAt(0)).toBe("fresh abc");
  // The attachment that has the size stays, so the size can come back to it.
  expect([daemon.sentOf("detach"), daemon.sentOf("resize")]).toEqual([
    [{ type: "detach", ref: 2 }],
    [],
  ]);
});

test.each([
  ["primary", "", ["0123456789", "abcde", "below"]],
  ["alternate", "$ vi\r\n\x1b[?1049h\x1b[H", ["$ vi", "0123456789", "abcde", "below"]],
])("an ended session's %s screen is rewrapped to the viewer's size", async (_, before, rows) => {
  attachment.resize({ cols: 10, rows: 4 });
  await snapshot(1, `${before}0123456789abcde\r\nbelow\x1b[H`);
  daemon.say({ type: "exit", ref: 1, code: 0, reason: "exited" });
  await pass();
  const all = Array.from({ length: terminal().buffer.active.length }, (_, row) => lineAt(row));
  expect(all.filter(Boolean)).toEqual(rows);
});

test("a flood leaves the text being read alone, and the end is fetched on return", async () => {
  await snapshot(1, numbered(0, 50));
  terminal().scrollLines(-20);
  await snapshot(1, "flood", { omitted: 9000, seq: 9e6 });
  daemon.output(1, "more");
  await pass();
  expect([topLine(), lineAt(49)]).toEqual(["26", "49"]);

  terminal().scrollToBottom();
  attachment.catchUp();
  expect(await answerAttach(2)).not.toHaveProperty("lastSeq");
  await snapshot(2, "end");
  expect(lineAt(0)).toBe("end");
});

test("keys outlast a blip, but are dropped in a stall, and the person is told", async () => {
  for (const [key, stallMs] of [
    ["a", 500],
    ["b", 2000],
  ]) {
    connection.state.value = "stalled";
    attachment.type(utf8(key));
    await pass(stallMs);
    connection.state.value = "online";
  }
  await pass();
  expect([typed(), noticed]).toEqual([[[1, "a"]], ["dropped"]]);
});

test("keys that were in flight on a lost channel are reported, and not sent again", async () => {
  attachment.type(utf8("a"));
  await reconnect();
  await answerAttach(2);
  expect([typed(), noticed]).toEqual([[], ["unconfirmed"]]);
});

test("a viewer that is not watched lets go, and acknowledges what it will never draw", async () => {
  await snapshot(1, "");
  daemon.output(1, "unread");
  await daemon.settled();
  attachment.dispose();
  await pass();
  expect(daemon.sentOf("detach").length).toBe(1);
  expect(daemon.sentOf("ack").at(-1).bytes).toBe("\x1bcunread".length);
});

test("a paste that waits for credit is sent to its end before the viewer lets go", async () => {
  attachment.type(utf8("p".repeat(150)));
  attachment.watch(false);
  daemon.say({ type: "inputAck", ref: 1, seq: 99, credit: 198 });
  await pass();
  expect([typed().map(([, text]) => text.length), daemon.sentOf("detach")]).toEqual([[99, 51], []]);
  daemon.say({ type: "inputAck", ref: 1, seq: 150, credit: 249 });
  await pass();
  expect([daemon.sentOf("detach").length, noticed]).toEqual([1, []]);
});

test.each([
  ["disconnected", () => daemon.hangUp()],
  ["exited", () => daemon.say({ type: "exit", ref: 1, code: 0, reason: "exited" })],
])("a paste that is held back is reported when it is %s, shown or not", async (why, end) => {
  attachment.type(utf8("p".repeat(150)));
  attachment.watch(false);
  end();
  await pass();
  expect(noticed).toEqual([`paste ${why}`]);
});

test("an interrupt also drops the paste of an earlier visit, and closes its bracket", async () => {
  attachment.type(utf8(`\x1b[200~${"p".repeat(150)}\x1b[201~`));
  attachment.watch(false);
  attachment.watch(true);
  await answerAttach(2);
  attachment.type(utf8("\x03"));
  daemon.say({ type: "inputAck", ref: 1, seq: 99, credit: 198 });
  await pass();
  expect(daemon.sentOf("discardInput")).toMatchObject([{ id: "s" }]);
  expect(typed().slice(1)).toEqual([
    [2, "\x03"],
    [1, "\x1b[201~"],
  ]);
  expect(noticed).toEqual(["paste discarded"]);
});

test("an exit that comes in place of the promised snapshot ends the wait", async () => {
  daemon.say({ type: "exit", ref: 1, code: 255, reason: "lost" });
  await pass();
  expect([attachment.phase.value, attachment.blank.value]).toEqual(["live", true]);
});
