// Chromium on the phone's side of a `link`, driven from the server's side.

import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Device, chromiumOptions } from "../../web/tests/browser/harness/phone.js";

const { chromium } = createRequire(new URL("../../web/", import.meta.url))("playwright-core");
const { LINK_SERVER_NS, LINK_PHONE_NS } = process.env;

/** Runs this script again inside the server's namespace, unless it is there already. */
export function enterServerSide() {
  if (!LINK_SERVER_NS) throw new Error("Run this under bench/rig/link.");
  if (!process.env.IN_SERVER_NS) {
    const env = { ...process.env, IN_SERVER_NS: "1" };
    const command = ["netns", "exec", LINK_SERVER_NS, ...process.argv];
    process.exit(spawnSync("ip", command, { env, stdio: "inherit" }).status);
  }
}

/** A browser that has just started, on the far side of the link, with the profile of earlier runs. */
export async function withBrowser({ relay, directory }, options, use) {
  const { executablePath, args } = chromiumOptions(relay);
  const wrapper = join(directory, "chromium");
  const script = `#!/bin/sh\nexec ip netns exec ${LINK_PHONE_NS} '${executablePath}' "$@"\n`;
  writeFileSync(wrapper, script, { mode: 0o755 });
  const context = await chromium.launchPersistentContext(join(directory, "profile"), {
    ...options,
    executablePath: wrapper,
    args: [...args, ...(options.args ?? [])],
  });
  try {
    // The browser's own start is not what is measured.
    await delay(2000);
    await use(new Device(context.pages()[0], options.hasTouch));
  } finally {
    await context.close();
  }
}

/** Runs in the page: the other transport never connects. */
export function allowOnly(transport) {
  window[transport === "WebSocket" ? "WebTransport" : "WebSocket"] = class {
    ready = new Promise(() => {});
    closed = this.ready;
    datagrams = {};
    close() {}
  };
}

/** Runs in the page: `window.seen` gives the time at which a row first held `text`. */
export function watchFor({ rows, text }) {
  window.seen = new Promise((resolve) =>
    new MutationObserver((_, observer) => {
      if (![...document.querySelectorAll(rows)].some((row) => row.textContent.includes(text)))
        return;
      observer.disconnect();
      resolve(performance.now());
    }).observe(document, { childList: true, subtree: true }),
  );
}

/** Runs in the page: gives the time of the first painted frame in which `selector` has `text`. */
export function paintOf({ selector, text = "" }) {
  return new Promise((resolve) => {
    const check = () => {
      if (!document.querySelector(selector)?.textContent.match(text)) {
        return requestAnimationFrame(check);
      }
      // A message that is posted in a frame's callback arrives once that frame is painted.
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(performance.now());
      port2.postMessage(0);
    };
    requestAnimationFrame(check);
  });
}

/** Runs in the page: presses the button whose name starts with each of `names`, once it shows. */
export function pressInTurn(names) {
  const isNext = (button) => (button.ariaLabel ?? button.textContent).trim().startsWith(names[0]);
  const look = () => {
    if (names.length === 0) return;
    const button = [...document.querySelectorAll("button:enabled")].find(isNext);
    if (button) names.shift();
    button?.click();
    requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
}
