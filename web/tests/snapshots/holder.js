// The Rust emulator, through the example programs that `cargo test` builds.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";

export const ROOT = resolve(import.meta.dirname, "../../..");

export function runExample(name, input = "") {
  const path = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "debug/examples", name);
  if (!existsSync(path)) throw new Error(`${path} is missing: run "cargo build --examples"`);
  return execFileSync(path, { input, encoding: "utf8", maxBuffer: 1 << 30 });
}

/** For each job, the `output` of each step (bytes, or a new size) and the `snapshot` after it. */
export function replay(jobs) {
  const encoded = jobs.map(({ size, history = 10_000, steps }) => ({
    size,
    history,
    steps: steps.map((step) => (Buffer.isBuffer(step) ? step.toString("base64") : step)),
  }));
  const decode = (_, value) => (typeof value === "string" ? Buffer.from(value, "base64") : value);
  const lines = runExample("replay", JSON.stringify(encoded)).trimEnd().split("\n");
  return lines.map((line) => JSON.parse(line, decode));
}

export function cut(bytes, points) {
  const ends = [...new Set([...points, bytes.length])].sort((a, b) => a - b);
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}

export const outputOf = (results) => Buffer.concat(results.map((result) => result.output));
