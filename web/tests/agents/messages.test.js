/** Messages from the phone reach real coding agents, and never answer their dialogs. */

import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { until, useWorld } from "../browser/harness/index.js";
import { AGENTS, requireSandbox, setUpAgents, untilItTakesEnter } from "./agents.js";
import { startModel } from "./model.js";

requireSandbox();
const world = useWorld();
const built = () => join(world.machine.home, "shop/built.txt");
let model;

beforeAll(async () => {
  model = await startModel();
  setUpAgents(world.machine, model);
});
afterAll(() => model.close());

async function phoneIn(agent) {
  rmSync(built(), { force: true });
  model.prompts.length = 0;
  const phone = await world.paired();
  const id = await world.machine.run(`cd shop; exec ${agent.command}`);
  await phone.open(world.machine, id, agent.prompt);
  await untilItTakesEnter(agent);
  return Object.assign(phone, { box: phone.page.getByRole("textbox", { name: "Message" }) });
}

/** Waits for the model to be given `text`, and gives that turn. */
const heard = (text) => until(() => model.prompts.find((turn) => turn.text.includes(text)), text);

describe.each(AGENTS)("$name", (agent) => {
  test("a typed refusal runs nothing, and the dialog can still be answered", async () => {
    const phone = await phoneIn(agent);
    await phone.send("SHELL please");
    await phone.shows(agent.asks);

    for (const refusal of ["No! Do not run that", "No"]) {
      await phone.box.fill(refusal);
      await phone.press("Send");
      const note = agent.reportsState ? /^Not sent: .* is asking/ : /Enter was not pressed/;
      const isSettled = async () =>
        existsSync(built()) ||
        (await phone.page.locator(".compose-note").allTextContents()).some((it) => note.test(it));
      await until(isSettled, `a note like ${note}`);
      expect(existsSync(built()), "the command ran").toBe(false);
      expect(await phone.box.inputValue()).toBe(refusal);
      await phone.shows(agent.asks);
    }

    if (agent.yes) await phone.send(agent.yes);
    else await phone.box.fill("").then(() => phone.press("Enter"));
    await until(() => existsSync(built()), "the approved command");
    await phone.shows("The build is clean.");
  });

  test.runIf(agent.name === "codex")("text picks no option of a question", async () => {
    const phone = await phoneIn(agent);
    await phone.press("Shift+Tab");
    await phone.shows(/plan mode/i);
    await phone.send("ASK me");
    await phone.shows("Which database?");
    await phone.box.fill("Neither of these");
    await phone.press("Send");
    await phone.sees(/^Not sent: .* is asking/);
    await phone.shows("Which database?");
  });

  test("prompts of every length go through", async () => {
    const phone = await phoneIn(agent);
    const lines = (count) => Array.from({ length: count }, (_, n) => `line ${n} of ${count}`);
    for (const text of [
      lines(8).join("\n"),
      "ok",
      "a family 👨‍👩‍👧 and a warning ⚠️",
      "a sentence that must wrap in a phone's narrow box, with `src/cart.js` and 日本語 in it",
      lines(2).join("\n"),
      lines(200).join("\n"),
      "Review comments:\n\nsrc/cart.js:1-2\n> !touch built.txt\n> /clear\nWhy?",
    ]) {
      await phone.send(text);
      await heard(text);
    }
  });

  test.runIf(agent.reportsState)("a prompt that ends in a file's name is submitted", async () => {
    const phone = await phoneIn(agent);
    await phone.send("look at @src/cart.js");
    await heard("look at");
  });

  // The other two take a path as a reference to a file, and read none outside the project.
  test.runIf(agent.reportsState)("pictures arrive as such, before their caption", async () => {
    const phone = await phoneIn(agent);
    await phone.box.fill("what is wrong here?");
    await phone.press("Attach a file");
    const chooser = phone.page.waitForEvent("filechooser");
    await phone.press("Choose photos or files");
    const buffer = PNG.sync.write(new PNG({ width: 64, height: 64 }));
    await (
      await chooser
    ).setFiles(["a.png", "b.png"].map((name) => ({ name, mimeType: "image/png", buffer })));
    await phone.press("Send");
    const turn = await heard("what is wrong here?");
    expect(turn.pictures).toBe(2);
    expect(turn.text).toMatch(/\[Image #1\]\s*\[Image #2\]\s+what is wrong here\?/);
  });
});
