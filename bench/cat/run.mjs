// Times `transom cat` of a large file, on this machine and through a relay on loopback.

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { loadavg } from "node:os";
import { TRANSOM, startMachine, startRelay } from "../../web/tests/browser/harness/processes.js";

const BYTES = 500e6;
const RUNS = 5;

const relay = await startRelay();
const machine = await startMachine(relay);

async function megabytesPerSecond([program, ...args]) {
  const rates = [];
  while (rates.length < RUNS) {
    const began = performance.now();
    const child = spawn(program, args, {
      env: machine.env,
      stdio: ["ignore", "ignore", "inherit"],
    });
    const [status] = await once(child, "exit");
    if (status !== 0) throw new Error(`${program} failed`);
    rates.push(BYTES / 1000 / (performance.now() - began));
  }
  return { "median MB/s": Math.round(rates.sort((a, b) => a - b)[RUNS >> 1]) };
}

try {
  const file = machine.write("random", randomBytes(BYTES));
  await machine.transom("connect", await machine.pairingLink(), "--as", "self");
  console.table({
    "transom cat": await megabytesPerSecond([TRANSOM, "cat", file]),
    "through the relay": await megabytesPerSecond([TRANSOM, "-m", "self", "cat", file]),
    "cat | cat": await megabytesPerSecond(["sh", "-c", `cat ${file} | cat`]),
  });
  console.log(`load average ${loadavg()[0]}`);
} finally {
  await machine.dispose();
  await relay.dispose();
}
