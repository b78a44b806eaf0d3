/** Uploads over channels that are lost, against a daemon that the test plays. */

import { signal } from "@preact/signals";
import { expect, test, vi } from "vitest";
import { withPath } from "../../../../src/model/draft/parts";
import { Uploads } from "../../../../src/model/uploads/queue";
import { FRAME_TYPES } from "../../../../src/protocol/generated/constants";
import { fakeDaemon } from "../../fake-daemon.js";

vi.mock("../../../../src/platform/photo/shrink", () => ({
  mayBePhoto: ({ name }) => name.endsWith(".jpg"),
  shrink: async () => new File(["small"], "a-small.jpg"),
}));

const CAPS = ["upload", "resumableUpload"];
const DIGITS = new File(["0123456789"], "digits");
const PHOTO = new File(["the whole photo"], "a.jpg");

function setUp(caps = CAPS) {
  let [daemon, ref] = [fakeDaemon(), 0];
  const ready = async () => daemon.channel;
  const files = { ready, request: async (message) => (await ready()).request(message) };
  const draft = {
    text: signal(""),
    setUploads(_, path, replaced) {
      if (path) draft.text.value = withPath(draft.text.value, path, "claude", replaced);
    },
  };
  const find = (matches) =>
    vi.waitUntil(
      () => {
        const index = daemon.sent.findIndex(matches);
        return index >= 0 && daemon.sent.splice(index, 1)[0];
      },
      { interval: 1, timeout: 20_000 },
    );
  const world = {
    uploads: new Uploads({ welcome: signal({ caps }), files }, draft),
    text: draft.text,
    next: (type) => find((message) => message.type === type),
    say(message) {
      daemon.say({ ref, ...message });
      return daemon.settled();
    },
    /** Answers the next request, and gives it with the text that the app then sends. */
    async open(seq = 0, type = "openUpload") {
      const request = await world.next(type);
      const answer = type === "upload" ? { type: "uploading" } : { type: "uploadOpened", seq };
      ref++;
      await world.say({ ...answer, credit: 100, reqId: request.reqId });
      if (seq === request.size) return request;
      const frame = await find((it) => it.type === FRAME_TYPES.uploadChunk && it.ref === ref);
      return { ...request, data: new TextDecoder().decode(frame.payload) };
    },
    async arrive() {
      const { name, data } = await world.open();
      await world.say({ type: "uploaded", path: `/s/inbox/${name}` });
      return data;
    },
    loseChannel() {
      const old = daemon;
      daemon = fakeDaemon();
      old.hangUp();
      return old.settled();
    },
  };
  return world;
}

test("an upload goes on from the daemon's bytes, for as long as each channel brings it further", async () => {
  const { uploads, text, open, say, loseChannel } = setUp();
  uploads.add(DIGITS);
  const { uploadId } = await open();
  for (let seq = 1; seq < 10; seq++) {
    await (seq % 2 ? loseChannel() : say({ type: "uploadInterrupted" }));
    expect(await open(seq)).toMatchObject({ uploadId, data: "0123456789".slice(seq) });
    expect(uploads.all.value[0].sent.value).toBe(seq);
  }
  await loseChannel();
  await open(10);
  await say({ type: "uploaded", path: "/s/inbox/digits" });
  expect([text.value, uploads.all.value]).toEqual(["/s/inbox/digits ", []]);
});

test("an upload that gets no further fails, and is resumed by Retry or discarded by Cancel", async () => {
  const { uploads, open, next, loseChannel } = setUp();
  uploads.add(DIGITS);
  const [upload] = uploads.all.value;
  let first;
  for (let attempt = 0; attempt < 4; attempt++) {
    first = await open(3);
    await loseChannel();
  }
  expect(upload.failure.value).toBe("The connection was lost.");
  uploads.retry(upload);
  expect(await open(3)).toMatchObject({ uploadId: first.uploadId, data: "3456789" });
  uploads.remove(upload);
  await next("discardUpload");
  await loseChannel();
  expect((await next("discardUpload")).uploadId).toBe(first.uploadId);
});

test("an older daemon gets the whole file again, also if it was taken for a newer one", async () => {
  const { uploads, open, next, say } = setUp();
  uploads.add(DIGITS);
  const { reqId } = await next("openUpload");
  await say({ type: "welcome", caps: ["upload"] });
  await say({ type: "error", code: "bad_message", msg: "", reqId });
  expect((await open(0, "upload")).data).toBe("0123456789");

  const older = setUp(["upload"]);
  older.uploads.add(DIGITS);
  await older.open(0, "upload");
  await older.loseChannel();
  expect((await older.open(0, "upload")).data).toBe("0123456789");
});

test("an original takes the turn of a copy that is on its way", async () => {
  const { uploads, text, open, next, arrive } = setUp();
  uploads.add(PHOTO);
  uploads.add(DIGITS);
  const { uploadId, data } = await open();
  expect(data).toBe("small");
  const [copy] = uploads.all.value;
  uploads.useOriginal(copy);
  uploads.useOriginal(copy);
  expect((await next("discardUpload")).uploadId).toBe(uploadId);
  expect([await arrive(), await arrive()]).toEqual(["the whole photo", "0123456789"]);
  expect([text.value, uploads.shrunk.value]).toEqual(["/s/inbox/a.jpg /s/inbox/digits ", []]);
});

test("an original takes its copy's place in the text, but only once it has arrived", async () => {
  const { uploads, text, open, arrive } = setUp();
  uploads.add(PHOTO);
  await arrive();
  text.value = "Look";
  expect(uploads.shrunk.value).toEqual([]);
  text.value = "Is /s/inbox/a-small.jpg sharp?";
  const [photo] = uploads.shrunk.value;
  uploads.useOriginal(photo);
  await open();
  uploads.remove(uploads.all.value[0]);
  expect([text.value, uploads.shrunk.value]).toEqual(["Is /s/inbox/a-small.jpg sharp?", [photo]]);

  uploads.useOriginal(photo);
  uploads.useOriginal(photo);
  expect(await arrive()).toBe("the whole photo");
  expect([text.value, uploads.all.value]).toEqual(["Is /s/inbox/a.jpg sharp?", []]);
});
