import { signal } from "@preact/signals";
import { expect, test } from "vitest";
import { ViewChoice } from "../../../../src/model/conversation/view-choice";
import { fakeDaemon } from "../../fake-daemon.js";

function visit(view, { known = true } = {}) {
  const [preferred, agent, daemon] = [signal(view), signal(false), fakeDaemon()];
  const channel = signal(daemon.channel);
  const facts = { hasAgent: () => agent.value, channel: () => channel.value };
  const choice = new ViewChoice(preferred, facts, signal(known));
  return { preferred, agent, daemon, channel, choice };
}

test("the conversation opens when an agent appears, and stays when it leaves", () => {
  const { agent, choice } = visit("conversation");
  expect(choice.view.value).toBe("terminal");
  agent.value = true;
  agent.value = false;
  expect(choice.view.value).toBe("conversation");
});

test("a terminal that is in use stays, and only the switch changes what is remembered", () => {
  const { preferred, agent, choice } = visit("conversation");
  choice.show("terminal");
  agent.value = true;
  expect([choice.view.value, preferred.value]).toEqual(["terminal", "conversation"]);
  choice.choose("terminal");
  expect(preferred.value).toBe("terminal");
});

test("after a reload the terminal waits for the machine's word, which may be a refusal", async () => {
  const { daemon, channel, choice } = visit("conversation", { known: false });
  daemon.hangUp();
  await daemon.settled();
  expect(choice.view.value).toBe("undecided");
  const older = fakeDaemon();
  channel.value = older.channel;
  older.say({ type: "error", reqId: 1, code: "bad_message", msg: "" });
  await older.settled();
  expect(choice.view.value).toBe("terminal");
});
