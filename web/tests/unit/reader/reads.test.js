import { expect, test } from "vitest";
import { ReadQueue } from "../../../src/client/files/reads";
import { readBlob } from "../../../src/client/files/blobs";
import { OneFileChannel, numberedLines } from "./channel";

const TEXT = numberedLines(3000);
const never = new AbortController().signal;

function setUp(content = TEXT) {
  const channel = new OneFileChannel(content);
  const reads = new ReadQueue(channel);
  const read = (range, abort = never) =>
    readBlob(reads, { type: "read", path: "/f", ...range }, abort);
  const midway = (action) => {
    channel.onChunk = () => channel.sent > 0 && ((channel.onChunk = () => {}), action());
  };
  return { channel, read, midway };
}

test("a read that is cut goes on from its offset", async () => {
  const { channel, read, midway } = setUp();
  midway(() => channel.drop());
  const { blob } = await read({ offset: -100_000, length: 90_000 });
  expect(
    Buffer.from(await blob.arrayBuffer()).equals(channel.content.subarray(-100_000, -10_000)),
  ).toBe(true);
  expect([channel.requests.length, channel.sent]).toEqual([2, 90_000]);
});

test("a read that is cut starts again if the file has changed", async () => {
  const { channel, read, midway } = setUp();
  midway(() => (channel.write(`new ${TEXT}`), channel.drop()));
  expect(await (await read()).blob.text()).toBe(`new ${TEXT}`);
});

test("a capped read that is cut still ends at the cap, and says so", async () => {
  const { channel, read, midway } = setUp(Buffer.alloc(9 << 20, "a"));
  midway(() => channel.drop());
  expect((await read()).eof).toMatchObject({ bytes: 8 << 20, truncated: true });
});

test("an unchanged file is sent once, and a changed one again", async () => {
  const { channel, read } = setUp();
  await read();
  expect(await (await read()).blob.text()).toBe(TEXT);
  expect(channel.sent).toBe(channel.content.length);
  channel.write("other");
  expect(await (await read()).blob.text()).toBe("other");
});

test("a read that fails part-way is an error, and is not remembered", async () => {
  const { channel, read, midway } = setUp();
  midway(() => channel.fail("The disk failed."));
  await expect(read()).rejects.toThrow("The disk failed.");
  expect(await (await read()).blob.text()).toBe(TEXT);
});

test("reads beyond two wait, and one that is given up before its answer is cancelled", async () => {
  const { channel, read } = setUp();
  const givenUp = new AbortController();
  const first = read({}, givenUp.signal).catch(({ name }) => name);
  const others = [1, 2, 3].map((offset) => read({ offset }));
  givenUp.abort();
  expect(await first).toBe("AbortError");
  const sizes = (await Promise.all(others)).map(({ blob }) => channel.content.length - blob.size);
  expect(sizes).toEqual([1, 2, 3]);
  expect(channel.open.size).toBe(0);
});
