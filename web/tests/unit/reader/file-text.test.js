import { expect, test } from "vitest";
import { ReadQueue } from "../../../src/client/files/reads";
import { TEXT_READ } from "../../../src/protocol/generated/limits";
import { FileText } from "../../../src/features/reader/file/file-text";
import { OneFileChannel, numberedLines } from "./channel";

const LINES = 110_000;
const LOG = numberedLines(LINES);
const noPicture = { start() {}, data() {} };

async function open(preferEnd, prepare = () => {}) {
  const channel = new OneFileChannel(LOG);
  prepare(channel);
  const text = new FileText(new ReadQueue(channel), "/f", () => {});
  await text.open(preferEnd, noPicture);
  return { channel, text, buffer: text.buffer };
}

/** The buffer is a bounded run of the file's own text, under the right line numbers. */
function expectFaithful({ channel, buffer }) {
  const shown = buffer.toString();
  expect(buffer.end - buffer.start).toBeLessThanOrEqual(TEXT_READ);
  expect(shown === channel.content.toString("utf8", buffer.start, buffer.end)).toBe(true);
  expect(shown.includes("\ufffd")).toBe(false);
  if (buffer.firstLine)
    expect(parseInt(shown.slice(shown.indexOf("\n")))).toBe(buffer.firstLine + 1);
}

test("a large log opens at its end, and pages to its start and back", async () => {
  const opened = await open(true);
  const { text, buffer, channel } = opened;
  expect(text.extent.value).toMatchObject({ end: channel.content.length, atEnd: true });
  expect(buffer.firstLine).toBeUndefined();
  while (buffer.start > 0) await text.pageBack();
  expect(buffer.firstLine).toBe(1);
  expectFaithful(opened);
  while (!text.extent.value.atEnd) await text.pageForward();
  expect(buffer.firstLine + buffer.lineEnds).toBe(LINES + 1);
  expectFaithful(opened);
});

test("a line past the cap is reached by counting", async () => {
  const opened = await open(false);
  expect([opened.text.hasLine(100), opened.text.hasLine(LINES - 5)]).toEqual([true, false]);
  expectFaithful(opened);
  await opened.text.readToLine(LINES - 5);
  expect([opened.text.hasLine(100), opened.text.hasLine(LINES - 5)]).toEqual([false, true]);
  expectFaithful(opened);
});

test("text that stops short stays, with the reason", async () => {
  const { text, buffer } = await open(false, (channel) => {
    channel.onChunk = () => channel.sent > 0 && channel.fail("The disk failed.");
  });
  expect(buffer.lineEnds).toBeGreaterThan(100);
  expect([text.failure.value, text.extent.value.atEnd]).toEqual(["The disk failed.", false]);
});

test("paging in a file that has shrunk says so", async () => {
  const { text, channel } = await open(true);
  channel.write("short");
  await text.pageBack();
  expect(text.failure.value).toMatch(/has changed/);
});
