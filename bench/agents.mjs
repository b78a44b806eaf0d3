#!/usr/bin/env node
// Times an agent's question on its way to the phone, and the opening of a long conversation.
//
//   scripts/with-agents bench/rig/link --congestion bbr cell -- node bench/agents.mjs [TRIALS]
//
// See docs/performance.md. Both ends of the link are on this computer, so they share a clock.

import { appendFileSync, readFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { AGENTS, requireSandbox, setUpAgents } from "../web/tests/agents/agents.js";
import { COMMAND, startModel } from "../web/tests/agents/model.js";
import { PHONE, ROWS } from "../web/tests/browser/harness/phone.js";
import {
  scratch,
  startMachine,
  startRelay,
  until,
} from "../web/tests/browser/harness/processes.js";
import { PUSH_ENV, startPushService } from "../web/tests/browser/harness/push.js";
import { startSubscriber } from "../web/tests/browser/harness/subscriber.js";
import { enterServerSide, withBrowser } from "./rig/chromium.mjs";

const TRIALS = Number(process.argv[2] ?? 5);
const MEGABYTES = [1, 50, 200];
const TARGET_MS = 1000;
/** Time for the phone to finish loading a page, as a person leaves it. */
const SETTLE_MS = 1500;
/** One word of both agents' dialogs: they move the cursor between words. */
const DIALOG = "proceed";
const LAST_WORDS = "end of the review";
const CARD = '[role=group][aria-label="Question"]';
const ANSWER = ".conversation-answer p";
const TRANSCRIPTS = { claude: ".claude/projects", codex: ".codex/sessions" };

if (!process.env.IN_SERVER_NS) requireSandbox();
enterServerSide();
const directory = scratch();
const [relay, model] = await Promise.all([
  startRelay({ host: process.env.LINK_SERVER_ADDR }),
  startModel(),
]);
const pushService = await startPushService(relay);
const machine = await startMachine(relay, { env: PUSH_ENV });
setUpAgents(machine, model);
const desk = machine.wire();
try {
  await withBrowser({ relay, directory }, PHONE, measure);
} finally {
  desk.close();
  model.close();
  pushService.close();
  await machine.dispose();
  await relay.dispose();
  rmSync(directory, { recursive: true });
}

async function measure(phone) {
  await phone.pair(machine);
  const [questions, conversations] = [{}, {}];
  for (const agent of AGENTS.filter(({ name }) => name in TRANSCRIPTS)) {
    const id = await machine.run(`cd shop; exec ${agent.command}`);
    await untilShown(id, agent.prompt);
    const trials = [];
    while (trials.length < TRIALS) {
      trials.push({ ...(await askInSession(phone, id)), ...(await askInList(phone, id)) });
    }
    questions[agent.name] = summary(trials);

    await send(id, "LONG");
    await untilShown(id, LAST_WORDS);
    await delay(SETTLE_MS);
    const growTo = transcriptGrower(agent);
    for (const megabytes of MEGABYTES) {
      growTo(megabytes * 1e6);
      conversations[`${agent.name}, ${megabytes} MB`] = {
        ...(await timeOpenings(phone, id)),
        ...(await daemonMemory()),
      };
    }
    await machine.killSessions();
  }
  console.log("From the dialog in the agent's terminal");
  console.table(questions);
  console.log("From opening the session until its last answer is on screen");
  console.table(conversations);
  console.log(
    `p50 / max in ms, marked ! over ${TARGET_MS}; ${process.env.LINK_PROFILE}, ${TRIALS} trials, load ${loadavg()[0].toFixed(1)}`,
  );
}

/** A question while the phone shows the session's terminal. */
async function askInSession(phone, id) {
  await phone.page.goto(`${relay.url}/#/m/${machine.id}/s/${id}`);
  await phone.press("Terminal");
  await delay(SETTLE_MS);
  const [asked, terminal, card] = await Promise.all([
    ask(id),
    appearance(phone, ROWS, DIALOG),
    appearance(phone, CARD, COMMAND),
  ]);
  await allow(id);
  return { "terminal view": terminal - asked, "card in session": card - asked };
}

/** A question while the phone shows the list. Nobody watches the session then, so it is pushed. */
async function askInList(phone, id) {
  await showList(phone);
  // A subscription of its own keeps each trial clear of the limit on pushes.
  const subscriber = await startSubscriber(machine, pushService);
  const [asked, card] = await Promise.all([ask(id), appearance(phone, CARD, COMMAND)]);
  const namesCommand = ({ push }) => push.body.includes(COMMAND);
  const { arrivedAt } = await until(
    () => subscriber.mailbox.requests.find(namesCommand),
    "the push",
  );
  await subscriber.ask({ type: "pushUnsubscribe" });
  subscriber.close();
  await allow(id);
  return { "card in list": card - asked, push: performance.timeOrigin + arrivedAt - asked };
}

/** Has the agent ask for approval. Returns when its dialog reached a viewer on the computer. */
async function ask(id) {
  const viewer = machine.wire();
  try {
    await viewer.ask({ type: "attach", id });
    await send(id, "LATER");
    let output = "";
    return await new Promise((resolve) =>
      viewer.onMessage((message) => {
        output += Buffer.from(message.data ?? "", "base64");
        if (output.includes(DIALOG)) resolve(performance.timeOrigin + performance.now());
      }),
    );
  } finally {
    viewer.close();
  }
}

async function allow(id) {
  const { question } = await desk.ask({ type: "question", id });
  const choices = [question.choices.findIndex(({ role }) => role === "allow")];
  await desk.ask({ type: "decide", id, question: question.id, choices });
  const isOver = ({ state }) => state === "finished" || state === "idle";
  await until(
    async () => (await desk.ask({ type: "listAgents" })).agents.every(isOver),
    "the turn's end",
  );
}

/** Returns what lengthens the agent's one transcript to a size, by repeating all its rows. */
function transcriptGrower({ name }) {
  const folder = join(machine.home, TRANSCRIPTS[name]);
  const path = join(
    folder,
    readdirSync(folder, { recursive: true }).find((it) => it.endsWith(".jsonl")),
  );
  const rows = readFileSync(path);
  return (bytes) => {
    while (statSync(path).size < bytes) appendFileSync(path, rows);
  };
}

/** Opens the session from a freshly loaded list, which holds nothing of it, in each view. */
async function timeOpenings(phone, id) {
  const trials = Array.from({ length: TRIALS }, () => ({}));
  for (const [view, selector] of Object.entries({ Terminal: ROWS, Conversation: ANSWER })) {
    // The app remembers this choice.
    await phone.page.goto(`${relay.url}/#/m/${machine.id}/s/${id}`);
    await phone.press(view);
    await appearance(phone, selector, LAST_WORDS);
    for (const trial of trials) {
      await showList(phone);
      const seen = appearance(phone, selector, LAST_WORDS);
      const opened = await phone.page
        .locator(`a[href$="/s/${id}"]`)
        .first()
        .evaluate((link) => {
          const now = Date.now();
          link.click();
          return now;
        });
      trial[view] = (await seen) - opened;
    }
  }
  return summary(trials);
}

async function showList({ page }) {
  await page.goto("about:blank");
  await page.goto(relay.url);
  await page.locator('a[href*="/s/"]').first().waitFor();
  await delay(SETTLE_MS);
}

/** The time of the first frame in which an element on the phone's display holds `text`. */
async function appearance({ page }, selector, text) {
  const check = ({ selector, text }) =>
    [...document.querySelectorAll(selector)].some((element) => {
      if (!element.textContent.replaceAll("\u00a0", " ").includes(text)) return false;
      const { top, bottom, height } = element.getBoundingClientRect();
      return height > 0 && bottom > 0 && top < innerHeight;
    }) && Date.now();
  return (await page.waitForFunction(check, { selector, text }, { polling: "raf" })).jsonValue();
}

async function daemonMemory() {
  const status = readFileSync(`/proc/${(await machine.json("status")).pid}/status`, "utf8");
  const mebibytes = (field) =>
    Number((new RegExp(`${field}:\\s*(\\d+)`).exec(status)[1] / 1024).toFixed(1));
  return { "daemon, private MiB": mebibytes("RssAnon"), "daemon, peak MiB": mebibytes("VmHWM") };
}

async function send(id, text) {
  const answer = await desk.ask({ type: "send", id, parts: [text], submitId: crypto.randomUUID() });
  if (answer.outcome !== "delivered")
    throw new Error(`${text} was not sent: ${JSON.stringify(answer)}`);
}

function untilShown(id, text) {
  return until(async () => (await machine.transom("peek", id)).includes(text), text);
}

/** The median and the maximum of each of the trials' times. */
function summary(trials) {
  const column = (name) => {
    const times = trials.map((trial) => Math.round(trial[name])).sort((a, b) => a - b);
    const median = times[times.length >> 1];
    return [name, `${median} / ${times.at(-1)}${median > TARGET_MS ? " !" : ""}`];
  };
  return Object.fromEntries(Object.keys(trials[0]).map(column));
}
