/** The few WebDriver commands that the check of other engines needs. */

import { spawn } from "node:child_process";
import { freePort, until } from "../browser/harness/processes.js";

export const ENTER = "\ue007";

export async function startBrowser({ driver, capabilities }) {
  const port = await freePort();
  const child = spawn(driver, [`--port=${port}`], { stdio: "ignore" });
  const call = async (path, body, method = body ? "POST" : "GET") => {
    const url = `http://127.0.0.1:${port}${path}`;
    const response = await fetch(url, {
      method,
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  };

  let session;
  try {
    await new Promise((resolve, reject) => child.on("spawn", resolve).on("error", reject));
    await until(() => call("/status").catch(() => {}), driver);
    const alwaysMatch = {
      acceptInsecureCerts: true,
      timeouts: { implicit: 30_000 },
      ...capabilities,
    };
    session = await call("/session", { capabilities: { alwaysMatch } });
  } catch (error) {
    child.kill();
    throw error;
  }
  const send = (path, ...rest) => call(`/session/${session.sessionId}${path}`, ...rest);
  const find = async (value) => Object.values(await send("/element", { using: "xpath", value }))[0];

  return {
    version: session.capabilities.browserVersion,
    visit: (url) => send("/url", { url }),
    reload: () => send("/refresh", {}),
    click: async (xpath) => send(`/element/${await find(xpath)}/click`, {}),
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
    evaluate: (run, ...args) =>
      send("/execute/sync", { script: `return (${run})(...arguments)`, args }),
    screenshot: async () => Buffer.from(await send("/screenshot"), "base64"),
    close: () => send("", undefined, "DELETE").finally(() => child.kill()),
  };
}
