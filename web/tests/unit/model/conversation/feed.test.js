import { signal } from "@preact/signals";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { ConversationFeed } from "../../../../src/model/conversation/feed";
import { utf8 } from "../../../../src/protocol/bytes";
import { fakeDaemon } from "../../fake-daemon.js";

let daemon, channel, conversation, feed, lastRef;

const note = (text) => ({ type: "note", text });
/** A batch of a transcript in which the row at each offset is a note that names it. */
const rows = (start, end) => ({
  start,
  end,
  entries: Array.from({ length: end - start }, (_, index) => note(`é${start + index}`)),
});
const texts = (entries) => entries.map(({ text }) => text);
const shown = () => texts(feed.transcript.value.items);
const requests = () => daemon.sentOf("readConversation");
const send = (ref, batch) => daemon.chunk(ref, utf8(`${JSON.stringify(batch)}\n`));

/** Answers the latest request, sends `batches`, and gives the request with its `ref`. */
async function answer(...batches) {
  await daemon.settled();
  const [request, ref] = [requests().at(-1), ++lastRef];
  daemon.say({ type: "conversation", reqId: request.reqId, ref });
  for (const batch of batches) send(ref, batch);
  if (request.before !== undefined) daemon.say({ type: "eof", ref, bytes: 0 });
  await daemon.settled();
  return { ...request, ref };
}

async function refuse(msg) {
  await daemon.settled();
  daemon.say({ type: "error", reqId: requests().at(-1).reqId, code: "failed", msg });
  await daemon.settled();
}

function start() {
  feed?.dispose();
  [daemon, lastRef] = [fakeDaemon(), 0];
  [channel, conversation] = [signal(daemon.channel), signal("one")];
  feed = new ConversationFeed("s", {
    channel: () => channel.value,
    conversation: () => conversation.value,
  });
}

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  start();
});
afterEach(() => vi.useRealTimers());

test("no row is missed or doubled, however frames, pages and lost channels fall", async () => {
  const step = fc.tuple(fc.constantFrom("grow", "older", "cut", "cutOlder"), fc.nat(200));
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 12 }), async (steps) => {
      start();
      let [first, end] = [20, 23];
      let { ref } = await answer(rows(first, end));
      for (const [action, at] of steps) {
        if (action === "older") {
          if (first === 0) continue;
          feed.loadOlder();
          expect(await answer(rows(first - 4, first))).toMatchObject({ before: first });
          first -= 4;
          continue;
        }
        if (action === "cutOlder") feed.loadOlder();
        const line = utf8(`${JSON.stringify(rows(end, (end += 2)))}\n`);
        daemon.chunk(ref, line.subarray(0, at % line.length));
        if (action === "grow") daemon.chunk(ref, line.subarray(at % line.length));
        await daemon.settled();
        if (action === "grow") continue;
        daemon.channel.close();
        daemon = fakeDaemon();
        channel.value = daemon.channel;
        await daemon.settled();
        ({ ref } = await answer(rows(requests()[0].after, end)));
      }
      expect(shown()).toEqual(texts(rows(first, end).entries));
    }),
    { seed: 13, numRuns: 100 },
  );
});

test("a result finds its call across pages, the latest wins, and unknown entries are skipped", async () => {
  const result = (failed) => ({ type: "result", call: "c", failed });
  const call = { type: "call", call: "c", tool: "Bash", title: "ls" };
  await answer({ start: 5, end: 9, entries: [result(true), { type: "hologram" }] });
  feed.loadOlder();
  await answer({ start: 0, end: 5, entries: [call, result(false)] });
  const transcript = feed.transcript.value;
  expect([transcript.items, transcript.resultOf(call)]).toEqual([[call], result(true)]);
});

test("a batch from elsewhere replaces everything, and the page that was asked for is dropped", async () => {
  const { ref } = await answer(rows(5, 6));
  feed.loadOlder();
  send(ref, rows(90, 91));
  const page = await answer(rows(0, 5));
  expect(shown()).toEqual(["é90"]);
  expect(daemon.sentOf("cancel")).toEqual([{ type: "cancel", ref: page.ref }]);
});

test("the stream stops while it isn't shown, and a new conversation starts afresh", async () => {
  const { ref } = await answer(rows(0, 2));
  channel.value = undefined;
  await daemon.settled();
  expect(daemon.sentOf("cancel")).toEqual([{ type: "cancel", ref }]);
  conversation.value = undefined;
  channel.value = daemon.channel;
  conversation.value = "one";
  expect(await answer(rows(2, 2))).toMatchObject({ conversation: "one", after: 2 });
  conversation.value = "two";
  expect(feed.transcript.value).toBeUndefined();
  expect(await answer(rows(0, 1))).not.toHaveProperty("after");
  expect(shown()).toEqual(["é0"]);
});

test("a stream that keeps failing says why, keeps what it has, and recovers", async () => {
  const { ref } = await answer(rows(0, 1));
  daemon.chunk(ref, utf8("not JSON\n"));
  await daemon.settled();
  expect([feed.live.value, feed.failure.value]).toEqual([false, undefined]);
  vi.runOnlyPendingTimers();
  await refuse("Permission denied.");
  expect([feed.failure.value, shown()]).toEqual(["Permission denied.", ["é0"]]);
  vi.runOnlyPendingTimers();
  await answer(rows(1, 2));
  expect([feed.failure.value, shown()]).toEqual([undefined, ["é0", "é1"]]);
});

test("an older page that fails, or leads nowhere, is asked for again only on request", async () => {
  await answer(rows(2, 3));
  feed.loadOlder();
  await refuse("Permission denied.");
  feed.loadOlder();
  await daemon.settled();
  expect([feed.olderFailure.value, requests().length]).toEqual(["Permission denied.", 2]);
  feed.retryOlder();
  await answer(rows(2, 2));
  expect(feed.olderFailure.value).toMatch(/has changed/);
  feed.retryOlder();
  await answer(rows(0, 2));
  expect(shown()).toEqual(["é0", "é1", "é2"]);
});
