import { expect, test } from "vitest";
import { TEXT_READ } from "../../../src/protocol/generated/limits";
import { FileText } from "../../../src/features/reader/file/file-text";
import { isCounted } from "../../../src/ui/viewers/text/buffer";
import { OneFileChannel, numberedLines } from "./channel";

const LINES = 110_000;
const LOG = numberedLines(LINES);
const noPicture = { start() {}, data() {} };

async function open(preferEnd, prepare = () => {}) {
  const channel = new OneFileChannel(LOG);
  prepare(channel);
  const text = new FileText({ files: channel, canSearch: () => false }, "/f", () => {});
  await text.open(preferEnd ? "end" : "start", {}, noPicture);
  return { channel, text, buffer: text.buffer };
}

/** The buffer is a bounded run of the file's own text, under the right line numbers. */
function expectFaithful({ channel, buffer }) {
  const shown = buffer.toString();
  expect(buffer.end - buffer.start).toBeLessThanOrEqual(TEXT_READ);
  expect(shown === channel.content.toString("utf8", buffer.start, buffer.end)).toBe(true);
  expect(shown.includes("\ufffd")).toBe(false);
  if (isCounted(buffer.firstLine))
    expect(parseInt(shown.slice(shown.indexOf("\n")))).toBe(buffer.firstLine + 1);
}

test("a large log opens at its end, and pages to its start and back", async () => {
  const opened = await open(true);
  const { text, buffer, channel } = opened;
  expect(text.extent.value).toMatchObject({ end: channel.content.length, atEnd: true });
  expect(isCounted(buffer.firstLine)).toBe(false);
  while (buffer.start > 0) await text.pageBack();
  expect(buffer.firstLine).toBe(1);
  expectFaithful(opened);
  while (!text.extent.value.atEnd) await text.pageForward();
  expect(buffer.firstLine + buffer.lineEnds).toBe(LINES + 1);
  expectFaithful(opened);
});

test("an older daemon's lines are counted here", async () => {
  const opened = await open(false);
  const [near, far] = [100, LINES - 5].map((line) => ({ line, length: 1 }));
  expect([opened.text.holds(near), opened.text.holds(far)]).toEqual([true, false]);
  expectFaithful(opened);
  expect(await opened.text.readAt(far)).toBe(true);
  expect([opened.text.holds(near), opened.text.holds(far)]).toEqual([false, true]);
  expectFaithful(opened);
});

test("text that stops short stays, with the reason", async () => {
  const { text, buffer } = await open(false, (channel) => {
    channel.onChunk = () => channel.sent > 0 && channel.fail("The disk failed.");
  });
  expect(buffer.lineEnds).toBeGreaterThan(100);
  expect([text.failure.value, text.extent.value.atEnd]).toEqual(["The disk failed.", false]);
});

test.each([
  ["pageBack", "shrunk", "short"],
  ["pageBack", "been replaced", LOG.replaceAll("é", "è")],
  ["pageForward", "shrunk", "short"],
  ["pageForward", "been replaced", LOG.replaceAll("é", "è")],
])("%s adds nothing from a file that has %s", async (action, _, content) => {
  const { text, buffer, channel } = await open(action === "pageBack");
  const { start, end } = buffer;
  channel.write(content);
  await text[action]();
  expect(text.failure.value).toMatch(/has changed/);
  expect(buffer).toMatchObject({ start, end });
});

test("paging goes on in a file that has only grown", async () => {
  const opened = await open(true);
  const { start } = opened.buffer;
  opened.channel.write(`${LOG}more\n`);
  await opened.text.pageBack();
  expect(opened.buffer.start).toBeLessThan(start);
  expectFaithful(opened);
});
