/** Starts a browser through its WebDriver server, and gives the few commands that `run.js` needs. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { freePort, scratch, until } from "../browser/harness/processes.js";

/** WebDriver's code for the Enter key. */
export const ENTER = "\ue007";

/** A browser that has hung fails the test after this long. */
const COMMAND_TIMEOUT_MS = 90_000;

/** The browser gets an empty home, with `homeFiles` in it, and no proxy or desktop session. */
export async function startBrowser({ driver, capabilities, env, homeFiles = {} }) {
  const [home, port] = [scratch(), await freePort()];
  for (const [name, content] of Object.entries(homeFiles)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), content);
  }
  const { PATH, DISPLAY, XAUTHORITY } = process.env;
  const child = spawn(driver, [`--port=${port}`], {
    env: { PATH, DISPLAY, XAUTHORITY, HOME: home, TMPDIR: home, LANG: "C.UTF-8", ...env },
    stdio: "ignore",
    // In a process group of its own, so that the browser's processes can be ended with it.
    detached: true,
  });
  const stop = async () => {
    if (child.pid && child.exitCode === null && child.signalCode === null) {
      process.kill(-child.pid, "SIGKILL");
      await once(child, "exit");
    }
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  };
  // Ctrl-C doesn't reach that group. Once it has ended, the test fails and cleans up as usual.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, stop);
  const call = async (path, body, method = body ? "POST" : "GET") => {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(COMMAND_TIMEOUT_MS),
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  };

  let session;
  try {
    await once(child, "spawn");
    await until(() => call("/status").catch(() => {}), driver);
    const alwaysMatch = {
      acceptInsecureCerts: true,
      timeouts: { implicit: 30_000 },
      ...capabilities,
    };
    session = await call("/session", { capabilities: { alwaysMatch } });
  } catch (error) {
    await stop();
    throw error;
  }
  const send = (path, ...rest) => call(`/session/${session.sessionId}${path}`, ...rest);
  const find = async (value) => Object.values(await send("/element", { using: "xpath", value }))[0];
  const evaluate = (run, ...args) =>
    send("/execute/sync", { script: `return (${run})(...arguments)`, args });

  return {
    version: session.capabilities.browserVersion,
    visit: (url) => send("/url", { url }),
    reload: () => send("/refresh", {}),
    /** Asks for a window in which the page has this size. A browser may refuse so small a one. */
    async resize({ width, height }) {
      const frame = await evaluate(() => [outerWidth - innerWidth, outerHeight - innerHeight]);
      await send("/window/rect", { width: width + frame[0], height: height + frame[1] });
    },
    click: async (xpath) => send(`/element/${await find(xpath)}/click`, {}),
    /** Types into the element that has the focus. */
    type: async (text) =>
      send(`/element/${Object.values(await send("/element/active"))[0]}/value`, { text }),
    clickAt(point) {
      const actions = [
        { type: "pointerMove", ...point },
        { type: "pointerDown", button: 0 },
        { type: "pointerUp", button: 0 },
      ];
      return send("/actions", { actions: [{ type: "pointer", id: "mouse", actions }] });
    },
    /** Runs a function in the page, and returns its result. */
    evaluate,
    screenshot: async () => Buffer.from(await send("/screenshot"), "base64"),
    close: () => send("", undefined, "DELETE").finally(stop),
  };
}
