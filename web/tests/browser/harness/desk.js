/** A terminal at the desk: xterm.js, with a shell script on a real PTY. */

import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import headless from "@xterm/headless";
import { BINARIES, until } from "./processes.js";

/** `transom` is on the script's PATH. */
export function startDesk(machine, script, { cols, rows }) {
  const terminal = new headless.Terminal({
    cols,
    rows,
    scrollback: 50_000,
    allowProposedApi: true,
  });
  const name = `tty-${randomUUID()}`;
  const env = { ...machine.env, TERM: "xterm-256color", PATH: `${BINARIES}:${machine.env.PATH}` };
  const line = `stty cols ${cols} rows ${rows}; tty >${name}; ${script}`;
  const child = spawn("script", ["-qfec", line, "/dev/null"], { env, cwd: machine.home });
  child.stdout.on("data", (output) => terminal.write(output));
  terminal.onData((answer) => child.stdin.write(answer));

  const desk = {
    type: (keys) => child.stdin.write(keys),
    resize(cols, rows) {
      terminal.resize(cols, rows);
      execFileSync("stty", ["-F", machine.read(name).trim(), "cols", cols, "rows", rows]);
    },
    /** The scrollback and the screen, as logical lines. */
    lines() {
      const [{ active }, lines] = [terminal.buffer, []];
      for (let y = 0; y < active.length; y++) {
        const row = active.getLine(y);
        const start = row.isWrapped ? (lines.pop() ?? "") : "";
        lines.push(start + row.translateToString());
      }
      return lines
        .map((line) => line.trimEnd())
        .join("\n")
        .trimEnd()
        .split("\n");
    },
    shows: (text) => until(() => desk.lines().some((line) => line.includes(text)), text),
    close: () => child.kill("SIGKILL"),
  };
  return desk;
}
