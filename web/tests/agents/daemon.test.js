/** The daemon follows the real agents with no set-up: several at once, and from inside them. */

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { BINARIES, startMachine, startRelay, until } from "../browser/harness/index.js";
import { PUSH_ENV, startPushService } from "../browser/harness/push.js";
import { startSubscriber } from "../browser/harness/subscriber.js";
import {
  AGENTS,
  CODEX_WITH_SCRIPTS,
  requireSandbox,
  setUpAgents,
  untilItTakesEnter,
} from "./agents.js";
import { HUGE_COMMAND } from "./model-scripts.js";
import { COMMAND, startModel } from "./model.js";

requireSandbox();
const codex = AGENTS.find(({ name }) => name === "codex");
let relay, machine, model, service, device;

beforeAll(async () => {
  [relay, model] = await Promise.all([startRelay(), startModel()]);
  machine = await startMachine(relay, { env: PUSH_ENV });
  setUpAgents(machine, model);
  service = await startPushService(relay);
  device = await startSubscriber(machine, service);
});
afterEach(() => machine.killSessions());
afterAll(async () => {
  for (const part of [device, service, model]) part?.close();
  await machine?.dispose();
  await relay?.dispose();
});

/** Starts an agent at a phone's size, and gives the means to follow and steer it. */
async function start(agent, command = agent.command) {
  const id = await machine.run(`cd shop; exec ${command}`);
  const { ref } = await device.ask({ type: "attach", id, cols: 46, rows: 28 });
  await device.ask({ type: "detach", ref });
  const info = async () =>
    (await device.ask({ type: "listAgents" })).agents.find((it) => it.id === id);
  const once = (isWanted) =>
    until(async () => {
      const now = await info();
      return now && isWanted(now) && now;
    }, `${command} to be ${isWanted}`);
  await once((it) => it.state === "idle");
  await until(async () =>
    (await device.ask({ type: "peek", id, rows: 28 })).lines.join().includes(agent.prompt),
  );
  await untilItTakesEnter(agent);
  return {
    id,
    once,
    session: async () => (await machine.json("ls")).find((it) => it.id === id),
    async say(text) {
      const message = { type: "send", id, submitId: randomUUID(), parts: [text] };
      expect((await device.ask(message)).outcome).toBe("delivered");
    },
    /** Allows what the agent asks, and gives the question's subject. */
    async allow() {
      await once((it) => it.question);
      const { question } = await device.ask({ type: "question", id });
      const choices = [question.choices.findIndex(({ role }) => role === "allow")];
      const decided = await device.ask({ type: "decide", id, question: question.id, choices });
      expect(decided.outcome).toBe("applied");
      await once((it) => it.state === "finished");
      return question.subject;
    },
  };
}

describe.each(AGENTS)("$name", (agent) => {
  test("is named, and its approval is pushed once, with the command", async () => {
    const running = await start(agent);
    await running.say("SHELL please");
    const pushes = () => device.mailbox.delivered().filter((it) => it.session === running.id);
    await until(() => pushes().length > 0, "a push");
    expect(await running.session()).toMatchObject({ activity: "waiting", foreground: agent.name });
    expect((await running.allow()).text).toContain(COMMAND);
    await until(() => pushes().length > 1, "a push for the end of the turn");
    const last = agent.reportsState ? "The build is clean." : "Finished";
    expect(pushes().map(({ body }) => body)).toEqual([`Run: ${COMMAND}`, last]);
  });
});

describe.runIf(codex)("Codex's shared server", () => {
  test("with a model that calls tools from scripts, a card has the whole command or diff", async () => {
    const running = await start(CODEX_WITH_SCRIPTS, `${CODEX_WITH_SCRIPTS.command} -s read-only`);
    await running.say("HUGE");
    expect(await running.allow()).toEqual({ format: "command", text: HUGE_COMMAND });
    await running.say("EDIT");
    expect((await running.allow()).text).toContain("+  return Math.round(sum * 100) / 100;");
  });

  test("two in one directory keep their conversations, notices and turns apart", async () => {
    const first = await start(codex);
    const second = await start(codex, "codex --sandbox danger-full-access");
    const notify = `RUN ${join(BINARIES, "transom")} notify Deployed`;
    await Promise.all([first.say(`First, ${notify}`), second.say(`Second, ${notify}`)]);
    const [one, two] = await Promise.all(
      [first, second].map((it) => it.once((now) => now.state === "finished" && now.conversation)),
    );
    expect(one.conversation).not.toBe(two.conversation);
    expect(model.results.join()).toContain("Codex's sandbox keeps this command from the daemon");
    const deployed = () => device.mailbox.delivered().filter(({ body }) => body === "Deployed");
    await expect.poll(deployed).toMatchObject([{ session: second.id }]);

    await first.say("SLOW");
    await first.once((it) => it.state === "working");
    await machine.transom("kill", first.id);
    const sessions = join(machine.home, ".codex/sessions");
    const aborted = () => `${execFileSync("grep", ["-rl", "turn_aborted", sessions])}`;
    await expect.poll(aborted).toContain(one.conversation);
    await second.say("HELLO");
    await second.once((it) => it.summary === "Hello from the model.");
  });
});
