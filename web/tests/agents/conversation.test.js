/** The conversations of real coding agents, read and steered from a phone. */

import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { until, useWorld } from "../browser/harness/index.js";
import { AGENTS, requireSandbox, setUpAgents } from "./agents.js";
import { CART, LONG_ANSWER } from "./model-scripts.js";
import { startModel } from "./model.js";

requireSandbox();
const world = useWorld({ gated: true });
const agents = AGENTS.filter(({ reportsState }) => reportsState);
const DESK = { cols: 100, rows: 30 };
let model;

beforeAll(async () => {
  model = await startModel();
  setUpAgents(world.machine, model);
});
afterAll(() => model.close());

const sessionOf = async (id) => (await world.machine.json("ls")).find((it) => it.id === id);

/** Starts the agent, and shows its conversation on a new phone. */
async function converse(agent, beforeOpening = () => {}) {
  const phone = await world.paired();
  const { page } = phone;
  const id = await world.machine.run(`cd shop; exec ${agent.command}`);
  await beforeOpening(id);
  await phone.open(world.machine, id, agent.prompt);
  await phone.press("Conversation");
  const list = page.getByRole("group", { name: "Messages" });
  return Object.assign(phone, {
    id,
    list,
    /** Waits for text in the conversation, and not in the terminal behind it. */
    reads: (text) => list.getByText(text).first().waitFor(),
    /** Sends a prompt, and waits until its turn is over. */
    async prompt(text, answer) {
      await phone.send(text);
      await phone.reads(answer);
      await page.getByRole("group", { name: "Quick replies" }).waitFor();
    },
    async find(query, outcome) {
      await page.getByRole("textbox", { name: "Find in conversation" }).fill(query);
      await expect.poll(() => page.locator("[role=search] output").textContent()).toBe(outcome);
    },
  });
}

/** The text of the current match, if it is in view. */
const currentMatch = ({ list }) =>
  list.evaluate((scroller) => {
    const [range] = CSS.highlights.get("current-match") ?? [];
    const [view, match] = [scroller.getBoundingClientRect(), range?.getBoundingClientRect()];
    return match?.top >= view.top && match.bottom <= view.bottom && range.toString();
  });

test.each(agents)("the conversation of $name is read, steered and resumed", async (agent) => {
  const { machine } = world;
  machine.write("shop/src/cart.js", CART);
  const desk = machine.wire();
  onTestFinished(desk.close);
  const phone = await converse(agent, (id) => desk.ask({ type: "attach", id, ...DESK }));
  const { page, list, id } = phone;
  await expect.poll(() => sessionOf(id)).toMatchObject(DESK);

  // A long answer: rendered, copied, and with a path that opens at its line.
  await phone.prompt("LONG please", "That is the end of the review.");
  await list.getByRole("heading", { name: "Finding 9" }).waitFor();
  await list.getByRole("cell", { name: "The total is not rounded" }).waitFor();
  await phone.reads("Vec<String>");
  await phone.press("Copy answer");
  await expect.poll(() => phone.clipboard()).toBe(LONG_ANSWER);
  await phone.press("Copy code");
  await expect.poll(() => phone.clipboard()).toBe(/```js\n(.*)\n/.exec(LONG_ANSWER)[1]);
  await list.getByRole("link", { name: "src/cart.js:3" }).last().tap();
  expect(await page.locator(".named-line").textContent()).toContain("sum += item.price");
  await page.goBack();

  // A tool call: folded, unfolded by a tap, and found by a search.
  await phone.send("EDIT it");
  if (agent.name === "claude") {
    // As a key, this would approve the edit.
    await page.getByRole("button", { name: "Allow" }).waitFor();
    await page.getByRole("textbox", { name: "Message" }).fill("1");
    await phone.press("Send");
    await phone.sees("Answer it in its card first.");
    await page.getByRole("textbox", { name: "Message" }).clear();
    await phone.press("Allow");
  }
  await phone.reads("The total is rounded at");
  const edit = list.getByRole("button", { name: / src\/cart\.js$/ }).last();
  const added = list.locator(".added", { hasText: "Math.round(sum * 100)" });
  expect(await added.count()).toBe(0);
  await edit.tap();
  await added.waitFor();
  await edit.tap();
  await phone.press("Session menu");
  await phone.press("Find in conversation");
  await phone.find("math.round(sum *", "1 of 1");
  await expect.poll(() => currentMatch(phone)).toBe("Math.round(sum *");
  await phone.find("as floating-point numbers, so order 2", "1 of 1");
  await expect.poll(() => currentMatch(phone)).toBe("as floating-point numbers, so order 2");
  await phone.find("no such words", "None");
  await phone.press("Stop finding");

  // Stop ends a turn that would take longer than the test waits.
  await phone.send("SLOW please");
  await phone.shows(/SLOW please[^]*Review of the cart/);
  await phone.press("Stop");
  await page.getByRole("button", { name: "Stop" }).waitFor({ state: "detached" });
  await phone.reads(/Interrupted/);

  expect(await sessionOf(id)).toMatchObject(DESK);

  // A restart of the daemon, and a reload.
  desk.close();
  await machine.transom("down");
  await machine.up();
  await phone.prompt("HELLO again", "Hello from the model.");
  for (const once of ["LONG please", "That is the end of the review.", "HELLO again"]) {
    expect(await list.getByText(once).count(), once).toBe(1);
  }
  await page.reload();
  await phone.reads("Hello from the model.");
  expect(await sessionOf(id)).toMatchObject(DESK);

  // The agent exits, and Restart resumes.
  await page.getByRole("textbox", { name: "Message" }).fill("/exit");
  await phone.press("Send");
  await page.getByRole("button", { name: "Restart" }).waitFor();
  await phone.reads("Hello from the model.");
  await phone.press("Restart");
  await until(() => !page.url().endsWith(id), "the new session");
  await phone.reads("Hello from the model.");
  await phone.prompt("7", "Noted.");
});

/** Runs in the page. Scrolls in steps, and gives the largest jump of a row and the most rows drawn. */
async function scrollBy(scroller, { step, upTo }) {
  const rows = scroller.lastElementChild.children;
  const seen = { jump: 0, rows: 0 };
  while (!scroller.textContent.includes(upTo)) {
    const row = [...rows].find((it) => it.getBoundingClientRect().top > 200);
    scroller.scrollTop += step;
    const top = row.getBoundingClientRect().top;
    for (let frames = 0; frames < 2; frames++) await new Promise(requestAnimationFrame);
    seen.jump = Math.max(seen.jump, Math.abs(row.getBoundingClientRect().top - top));
    seen.rows = Math.max(seen.rows, rows.length);
  }
  return seen;
}

const claude = agents.find(({ name }) => name === "claude");

test.runIf(claude)("a long conversation holds its place, and /clear starts afresh", async () => {
  const phone = await converse(claude);
  const { page, list } = phone;
  await phone.prompt("HELLO", "Hello from the model.");
  const wire = world.machine.wire();
  onTestFinished(wire.close);
  const [{ conversation }] = (await wire.ask({ type: "listAgents" })).agents;
  const projects = join(world.machine.home, ".claude/projects");
  const transcript = join(projects, readdirSync(projects)[0], `${conversation}.jsonl`);
  const answer = (n) => {
    const content = [{ type: "text", text: `Answer ${n}.${" More words.".repeat(n % 9)}` }];
    return `${JSON.stringify({ type: "assistant", message: { id: `${n}`, content } })}\n`;
  };
  const write = (from, to) =>
    appendFileSync(
      transcript,
      Array.from({ length: to - from }, (_, n) => answer(from + n)).join(""),
    );
  const isInView = (text) =>
    list.getByText(text).evaluateAll(([it]) => {
      const top = it?.getBoundingClientRect().top;
      return top > 0 && top < innerHeight;
    });

  const content = [{ type: "text", text: "a\u202eb &#x202e;c `d\u200ce`" }];
  appendFileSync(transcript, `${JSON.stringify({ type: "assistant", message: { content } })}\n`);
  await phone.reads("a‹U+202E›b ‹U+202E›c d‹U+200C›e");

  write(0, 3000);
  await page.reload();
  await expect.poll(() => isInView("Answer 2999.")).toBe(true);
  write(3000, 3020);
  await expect.poll(() => isInView("Answer 3019.")).toBe(true);

  const seen = await list.evaluate(scrollBy, { step: -900, upTo: "Answer 2750." });
  expect(seen.jump).toBeLessThan(2);
  expect(seen.rows).toBeLessThan(200);

  await phone.press("Session menu");
  await phone.press("Find in conversation");
  await phone.find("hello from", "1 of 1");
  await expect.poll(() => currentMatch(phone)).toBe("Hello from");

  // What is written while the phone is offline arrives once, and doesn't move the view.
  world.relay.gate.shut();
  write(3020, 3030);
  await phone.find("Answer 3029.", "Not all read");
  await phone.find("hello from", "1 of 1");
  await list.getByText("Hello from the model.").waitFor();
  world.relay.gate.open();
  await page.locator(".session-title .facts").waitFor();
  expect(await currentMatch(phone)).toBe("Hello from");
  await phone.find("Answer 302", "1 of 11");
  await phone.press("Stop finding");

  await phone.send("/clear");
  await list
    .getByText(/^Answer/)
    .first()
    .waitFor({ state: "detached" });
  await phone.prompt("afresh", "Noted.");
});
