/** Real coding agents take Shift+Enter from the browser for a new line. */

import { afterAll, beforeAll, expect, test } from "vitest";
import { DESKTOP, until, useWorld } from "../browser/harness/index.js";
import { AGENTS, requireSandbox, setUpAgents, untilItTakesEnter } from "./agents.js";
import { startModel } from "./model.js";

requireSandbox();
const world = useWorld();
let model;

beforeAll(async () => {
  model = await startModel();
  setUpAgents(world.machine, model);
});
afterAll(() => model.close());

test.each(AGENTS)("Shift+Enter begins a new line in $name, and Enter sends both", async (agent) => {
  model.prompts.length = 0;
  const desktop = await world.paired(DESKTOP);
  const { keyboard } = desktop.page;
  const id = await world.machine.run(`cd shop; exec ${agent.command}`);
  await desktop.open(world.machine, id, agent.prompt);
  await untilItTakesEnter(agent);
  await keyboard.type("upper");
  await desktop.shows("upper");
  await keyboard.press("Shift+Enter");
  await keyboard.type("lower");
  await desktop.shows(/upper.*\n.*lower/);
  // Codex takes an Enter that follows fast typing for part of a paste. A cursor key ends that.
  await keyboard.press("End");
  await keyboard.press("Enter");
  const turn = await until(() => model.prompts.find(({ text }) => text.includes("upper")));
  expect(turn.text).toContain("upper\nlower");
});
