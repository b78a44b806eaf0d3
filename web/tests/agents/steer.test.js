/** Real coding agents' questions are answered from a phone's cards, and their states are listed. */

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { until, useWorld } from "../browser/harness/index.js";
import { AGENTS, requireSandbox, setUpAgents } from "./agents.js";
import { COMMAND, startModel } from "./model.js";

requireSandbox();
const world = useWorld({ gated: true });
const NAMES = { claude: "Claude Code", codex: "Codex" };
const agents = AGENTS.filter(({ name }) => name in NAMES);
let model;

beforeAll(async () => {
  model = await startModel();
  setUpAgents(world.machine, model);
});
afterAll(() => model.close());

const inShop = (name) => join(world.machine.home, "shop", name);
const made = (name) => existsSync(inShop(name));
const forget = (...names) => names.forEach((name) => rmSync(inShop(name), { force: true }));

/** Waits until the model has been told something that matches, in a prompt or a tool's result. */
const heard = (pattern) =>
  expect
    .poll(() => [...model.prompts.map(({ text }) => text), ...model.results])
    .toContainEqual(expect.stringMatching(pattern));

/** A phone, and the computer's own view of the sessions. */
async function setUp() {
  forget("built.txt", "one.txt", "two.txt");
  model.prompts.length = model.results.length = 0;
  const phone = await world.paired();
  const desk = world.machine.wire();
  onTestFinished(desk.close);
  const agentIn = async (id) =>
    (await desk.ask({ type: "listAgents" })).agents.find((agent) => agent.id === id);
  const card = phone.page.getByRole("group", { name: "Question" });
  return {
    phone,
    desk,
    card,
    agentIn,
    asks: (text) => card.getByText(text).first().waitFor(),
    choose: (name) => card.getByRole("button", { name }).first().tap(),
    /** Opens the card's field with the button `open`, and sends `text` with the button `send`. */
    async write(open, text, send) {
      await phone.press(open);
      await card.getByRole("textbox").fill(text);
      await phone.press(send);
    },
    /** Waits for the end of the turn, and checks that the phone has nothing to complain of. */
    async rests(id) {
      await until(async () => /idle|finished/.test((await agentIn(id)).state), "the turn's end");
      await card.waitFor({ state: "detached" });
      expect(await phone.page.getByRole("alert").allTextContents()).toEqual([]);
    },
  };
}

describe.each(agents)("$name", (agent) => {
  test("typed into a shell, has its commands allowed, denied and raced for", async () => {
    const { phone, desk, card, agentIn, asks, write, rests } = await setUp();
    const id = await phone.newShell();
    await phone.send(`cd shop; ${agent.command}`);
    await phone.shows(agent.prompt);

    await phone.send("SHELL to deny");
    await asks(COMMAND);
    await phone.press("Deny");
    await rests(id);

    await phone.send("SHELL to refuse");
    await write("Deny with a reason", "Keep the dist folder", "Deny and send");
    await heard(/Keep the dist folder/);
    await rests(id);
    expect(made("built.txt")).toBe(false);

    // Two questions in quick succession, and a second tap that lands on the second card.
    await phone.send("PARALLEL please");
    await asks(/touch (one|two)/);
    const [first, second] = (await card.textContent()).includes("one.txt")
      ? ["one.txt", "two.txt"]
      : ["two.txt", "one.txt"];
    await card.getByRole("button", { name: "Allow", exact: true, disabled: false }).waitFor();
    await phone.doubleTap("Allow", 500);
    await asks(`touch ${second}`);
    expect(made(second)).toBe(false);
    await phone.press("Allow");
    await until(() => made(first) && made(second), "both commands");
    await rests(id);

    // The desk answers while the phone's Allow is held up, and the next question opens.
    forget("one.txt", "two.txt");
    await phone.send("TWICE please");
    await asks("touch one.txt");
    const raced = (await agentIn(id)).question;
    const release = world.relay.gate.hold();
    await phone.press("Allow");
    await desk.ask({ type: "send", id, submitId: crypto.randomUUID(), parts: [agent.yes] });
    await until(async () => ![raced, undefined].includes((await agentIn(id)).question));
    release();
    // On a slow machine the phone may have given up on its silent channel by now.
    await phone.sees(/Your answer (was not sent|may or may not have arrived)/);
    await asks("touch two.txt");
    await phone.press("Dismiss this note");
    await phone.press("Deny");
    await rests(id);
    expect([made("one.txt"), made("two.txt")]).toEqual([true, false]);
  });

  test("has its questions and its plan answered", async () => {
    const { phone, card, asks, choose, write, rests } = await setUp();
    const id = await world.machine.run(`cd shop; exec ${agent.command}`);
    await phone.open(world.machine, id, agent.prompt);
    const switchTo = async (mode) => {
      await phone.press("Shift+Tab");
      await phone.shows(mode);
    };
    if (agent.name === "claude") await switchTo(/accept edits/);
    await switchTo(/plan mode/i);

    await phone.send("ASK me");
    await asks("Which database?");
    await write("Write an answer", "Flat files", "Send answer");
    await heard(/Flat files/);
    await rests(id);

    await phone.send("MULTI please");
    await choose(/^SQLite/);
    await asks("Which payment methods?");
    if (agent.name === "claude") {
      for (const name of [/^Card/, /^Invoice/]) await card.getByRole("checkbox", { name }).tap();
      await card.getByRole("textbox").fill("Cash");
      await phone.press("Submit");
      await heard(/SQLite.*Card, Invoice, Cash/s);
    } else {
      // Codex has no question that takes several choices.
      await choose(/^Invoice/);
      await heard(/"Invoice"/);
      await heard(/"SQLite"/);
    }
    await rests(id);

    await phone.send("PLAN it");
    await card.getByRole("heading", { name: "Round the total" }).waitFor();
    await write("Give feedback", "Use whole cents", "Send feedback");
    await heard(/Use whole cents/);
    await rests(id);

    await phone.send("PLAN again");
    await choose(/^Yes/);
    await heard(/approved your plan|Implement the plan/);
  });

  test("is listed with its state, is allowed from the list, and is resumed", async () => {
    const { phone, asks, agentIn } = await setUp();
    const { machine } = world;
    const { page } = phone;
    const shell = await machine.run("echo ready; exec cat", "shell");
    const id = await machine.run(`cd shop; exec ${agent.command}`, "agent");
    await phone.open(machine, id, agent.prompt);
    await phone.send("LATER, clean the build");

    await phone.press("All sessions");
    const rows = page.getByRole("navigation").getByRole("listitem");
    const listed = (pattern) => expect.poll(() => rows.first().innerText()).toMatch(pattern);
    await listed(new RegExp(`Working.*${NAMES[agent.name]}`, "s"));
    await phone.open(machine, shell, "ready");
    await phone.press("1 other session needs a decision");
    await asks(COMMAND);
    expect(page.url()).toContain(id);

    await phone.press("All sessions");
    await listed(/Needs a decision/);
    await phone.press("Allow");
    await listed(/Finished.*The build is clean\./s);
    expect(made("built.txt")).toBe(true);
    await phone.open(machine, id, "The build is clean.");
    await phone.press("All sessions");
    await listed(/Idle/);

    // A conversation that is open leads to its session. Once that is closed, it gets a new one.
    const { conversation } = await agentIn(id);
    const resume = async () => {
      await phone.press("New session");
      await page.getByRole("textbox", { name: "Directory" }).fill("~/shop");
      await page.getByRole("button", { name: NAMES[agent.name], exact: true }).waitFor();
      const past = page.getByRole("group", { name: "Resume a conversation" });
      await past.getByRole("button").first().tap();
      await page.waitForURL(/\/s\//);
      await phone.shows("The build is clean.");
      return page.url().split("/").at(-1);
    };
    expect(await resume()).toBe(id);
    await phone.press("All sessions");
    await machine.transom("kill", id);
    await expect.poll(() => rows.filter({ hasText: "Idle" }).count()).toBe(0);
    const resumed = await resume();
    expect(resumed).not.toBe(id);
    await expect.poll(() => agentIn(resumed)).toMatchObject({ conversation });
  });
});
