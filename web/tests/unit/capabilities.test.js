/** The app asks a daemon for an optional feature only if its `welcome` names the capability. */

import { signal } from "@preact/signals";
import { expect, onTestFinished, test } from "vitest";
import { PushRegistration } from "../../src/model/push-registration";
import { reportWatching } from "../../src/model/terminal/watching";
import { Uploads } from "../../src/model/uploads/queue";
import { subscription } from "../../src/platform/push-subscription";
import { fakeDaemon } from "./fake-daemon.js";

/** Uses each optional feature, and gives the types of the messages sent and the problems shown. */
async function useEverything(caps) {
  const { channel, say, sent, settled } = fakeDaemon();
  say({ type: "welcome", caps });
  await settled();
  const machine = {
    id: "m",
    name: "desk",
    online: true,
    welcome: signal(channel.welcome),
    connection: { channel: signal(channel) },
    files: { ready: async () => channel },
    request: (message) => channel.request(message),
  };

  subscription.value = { endpoint: "unused" };
  const push = new PushRegistration(machine);
  onTestFinished(() => push.dispose());
  push.unregister();
  onTestFinished(reportWatching(channel, 1, signal(false)));
  const uploads = new Uploads(machine, { setUploads() {} });
  uploads.add(new File(["text"], "note.txt"));
  await settled();
  return {
    types: sent.slice(1).map(({ type }) => type),
    problems: [push.problem.value, uploads.all.value[0].failure.value].filter(Boolean),
  };
}

test("a daemon without `upload` is sent no file, and the user is told why", async () => {
  expect(await useEverything(["notify"])).toEqual({
    types: ["pushSubscribe", "pushUnsubscribe", "watch"],
    problems: ["desk can't receive files. Upgrade Transom there."],
  });
});

test("a daemon without `notify` is sent nothing about it, and the user is told why", async () => {
  expect(await useEverything(["upload"])).toEqual({
    types: ["upload"],
    problems: ["desk can't send notifications. Upgrade Transom there."],
  });
});
