/** A look from the phone while a real agent runs at the desk. Agents draw their output again then. */

import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { startDesk } from "../browser/harness/desk.js";
import { startMachine, until } from "../browser/harness/processes.js";
import { AGENTS, requireSandbox, setUpAgents } from "./agents.js";
import { startModel } from "./model.js";

requireSandbox();
let machine, model;

beforeAll(async () => {
  [machine, model] = await Promise.all([startMachine(), startModel()]);
  setUpAgents(machine, model);
});
afterEach(() => machine.killSessions());
afterAll(async () => {
  model?.close();
  await machine?.dispose();
});

/** With these, they print into the scrollback, and don't take the whole screen. */
const INLINE = {
  claude: ({ command }) => `env CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN=1 ${command}`,
  codex: ({ command }) => `${command} --no-alt-screen`,
};

const agents = AGENTS.filter(({ name }) => name in INLINE);
test.each(agents)("$name wipes and repeats nothing in the desk's scrollback", async (agent) => {
  const script = `seq -f 'earlier %g' 40; cd shop; transom run -- ${INLINE[agent.name](agent)}`;
  const [desk, phone] = [startDesk(machine, script, { cols: 100, rows: 24 }), machine.wire()];
  onTestFinished(() => [desk, phone].forEach((part) => part.close()));
  await desk.shows(agent.prompt);
  const [{ id }] = await machine.json("ls");
  const reaches = (state) =>
    until(async () => (await phone.ask({ type: "listAgents" })).agents[0]?.state === state, state);
  await reaches("idle");
  await phone.ask({ type: "send", id, submitId: "1", parts: ["LONG"] });
  await desk.shows("end of the review");
  await reaches("finished");
  const answer = () => desk.lines().filter(Boolean).join("\n").split("end of the review")[0];
  const before = answer();
  expect(before).toContain("earlier 1\n");

  const { ref } = await phone.ask({ type: "attach", id, cols: 45, rows: 34 });
  await until(() => answer() !== before, "the agent to draw for the phone");
  await phone.ask({ type: "detach", ref });
  await expect.poll(answer, { timeout: 30_000 }).toBe(before);
  // Codex may draw for the phone only now, and the desk shows that until it has drawn again.
  desk.type("zebra");
  await desk.shows("zebra");
  await expect.poll(answer, { timeout: 30_000 }).toBe(before);
});
