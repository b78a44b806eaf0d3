// ssh and mosh on the same link as the browser, measured by the code of bench/links.

import { execFileSync, spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";

const cwd = join(import.meta.dirname, "..");

/** The path of `size` bytes of the text that every benchmark prints and fetches. */
export function textFile(size) {
  const script = `from rig.text import text_file; print(text_file(${size}))`;
  return execFileSync("python3", ["-Bc", script], { cwd, encoding: "utf8" }).trim();
}

/** `measure` takes one job at a time, and gives each peer's samples in milliseconds. */
export function startPeers(directory, loginProfile) {
  const args = ["-Bm", "rig.ssh_jobs", directory, loginProfile];
  const child = spawn("python3", args, { cwd, stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  const milliseconds = (_, value) =>
    Array.isArray(value) ? value.map((seconds) => 1000 * (seconds ?? Infinity)) : value;
  return {
    async measure(job) {
      child.stdin.write(`${JSON.stringify(job)}\n`);
      const { value, done } = await answers.next();
      if (done) throw new Error(`Measuring ${job.peers.join(" and ")} failed.`);
      return JSON.parse(value, milliseconds);
    },
    stop: () => child.stdin.end(),
  };
}
