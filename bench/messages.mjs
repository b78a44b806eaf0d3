// Times a message until its Enter is written, with the guard (`send`) and without (`submit`).
// See docs/performance.md.

import { spawn } from "node:child_process";
import { on } from "node:events";
import { loadavg } from "node:os";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { AGENTS, requireSandbox, setUpAgents } from "../web/tests/agents/agents.js";
import { startModel } from "../web/tests/agents/model.js";
import {
  TRANSOM,
  startMachine,
  startRelay,
  until,
} from "../web/tests/browser/harness/processes.js";

const RUNS = 30;
const TEXT = "echo now run the tests again";
/** Time for the program to finish with one message before the next, as a person leaves it. */
const PAUSE_MS = 700;
const PROGRAMS = [
  { name: "cat, in line mode", command: "sh -c 'echo ready; cat'", prompt: "ready" },
  { name: "bash", command: "bash -l", prompt: "$" },
  { name: "vim", command: "vim --clean -c startinsert", prompt: "INSERT" },
  ...AGENTS,
];

requireSandbox();
const [relay, model] = await Promise.all([startRelay(), startModel()]);
const machine = await startMachine(relay);
setUpAgents(machine, model);
const wire = spawn(TRANSOM, ["wire"], { env: machine.env, stdio: ["pipe", "pipe", "inherit"] });
const lines = on(createInterface(wire.stdout), "line");

async function time(request) {
  const [submitId, began] = [crypto.randomUUID(), performance.now()];
  wire.stdin.write(`${JSON.stringify({ ...request, submitId })}\n`);
  for (;;) {
    const answer = JSON.parse((await lines.next()).value[0]);
    if (answer.type === "submitted" || answer.outcome === "delivered") break;
    if (answer.type === "sent" || answer.type === "error") throw new Error(JSON.stringify(answer));
  }
  const took = performance.now() - began;
  await delay(PAUSE_MS);
  return took;
}

const quantile = (times, share) =>
  Math.round(times.toSorted((a, b) => a - b)[Math.floor(share * times.length)]);

try {
  const results = {};
  for (const { name, command, prompt } of PROGRAMS) {
    const id = await machine.run(`cd shop; exec ${command}`);
    await until(async () => (await machine.transom("peek", id)).includes(prompt), prompt);
    const [plain, guarded] = [[], []];
    while (plain.length < RUNS) {
      guarded.push(await time({ type: "send", id, parts: [TEXT] }));
      plain.push(await time({ type: "submit", id, text: TEXT }));
    }
    results[name] = {
      "submit p50": quantile(plain, 0.5),
      "send p50": quantile(guarded, 0.5),
      "submit p90": quantile(plain, 0.9),
      "send p90": quantile(guarded, 0.9),
    };
    await machine.killSessions();
  }
  console.table(results);
  console.log(`milliseconds, of ${RUNS} messages each; load average ${loadavg()[0]}`);
} finally {
  wire.kill();
  model.close();
  await machine.dispose();
  await relay.dispose();
}
