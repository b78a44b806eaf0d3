#!/usr/bin/env node
// How much the web app loads before a terminal is usable, and how soon a live screen appears.
//
//   TRANSOM_BIN=target/release bench/rig/link cell -- node bench/startup.mjs [RUNS]
//
// Needs root, Chromium and `npm ci` in web/. If ttyd is installed, its page is timed as the peer.

import { spawn } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { PHONE, ROWS } from "../web/tests/browser/harness/phone.js";
import { scratch, startMachine, startRelay } from "../web/tests/browser/harness/processes.js";
import { enterServerSide, watchFor, withBrowser } from "./rig/chromium.mjs";

const { LINK_SERVER_ADDR, LINK_PROFILE } = process.env;
const RUNS = Number(process.argv[2] ?? 9);
const TTYD_PORT = "7681";

enterServerSide();
const directory = scratch();
const relay = await startRelay({ gated: true, host: LINK_SERVER_ADDR });
const machine = await startMachine(relay);
const withPhone = (options, use) =>
  withBrowser({ relay, directory }, { ...PHONE, ...options }, use);
const ttyd = spawn(
  "ttyd",
  ["-i", LINK_SERVER_ADDR, "-p", TTYD_PORT, "-S", "-C", relay.cert, "-K", relay.key, "sh"],
  { stdio: "ignore" },
).on("error", () => {});
try {
  await measure();
} finally {
  ttyd.kill();
  await machine.dispose();
  await relay.dispose();
  rmSync(directory, { recursive: true });
}

async function measure() {
  machine.write("news", "first news\n");
  const id = await machine.run("seq 5000; tail -f news");
  const url = `${relay.url}/#/m/${machine.id}/s/${id}`;

  await withPhone({ serviceWorkers: "block" }, async (phone) => {
    await phone.pair(machine);
    await phone.devtools("Network.clearBrowserCache");
    await phone.page.goto("about:blank");
    await phone.page.goto(url);
    await phone.shows("first news");
    const loaded = await phone.page.evaluate(() =>
      performance.getEntriesByType("resource").map((entry) => entry.toJSON()),
    );
    for (const [what, kind] of Object.entries({
      "script and style": /\.(js|css)$/,
      fonts: /\.woff2$/,
    })) {
      const files = loaded.filter(({ name }) => kind.test(name));
      const bytes = files.reduce((sum, file) => sum + file.encodedBodySize, 0);
      console.log(`${what}: ${(bytes / 1000).toFixed(1)} kB in ${files.length} files`);
    }
  });
  await withPhone({}, async ({ page }) => {
    await page.goto(url);
    await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  });

  const times = {
    "cached start": [],
    "foreground, socket alive": [],
    "foreground, socket dead": [],
  };
  if (ttyd.pid) times["ttyd, cached start"] = [];
  for (let run = 0; run < RUNS; run++) {
    await withPhone({}, async (phone) => {
      const { page } = phone;
      await page.addInitScript(watchFor, { rows: ROWS, text: "news" });
      await page.goto(url, { waitUntil: "commit" });
      times["cached start"].push(await page.evaluate(() => window.seen));

      for (const socket of ["alive", "dead"]) {
        await delay(3000);
        await phone.setHidden(true);
        await delay(500);
        if (socket === "dead") relay.gate.deaden();
        const text = `news ${run} ${socket}`;
        writeFileSync(join(machine.home, "news"), `${text}\n`, { flag: "a" });
        await page.evaluate(watchFor, { rows: ROWS, text });
        const start = await page.evaluate(() => performance.now());
        await phone.setHidden(false);
        times[`foreground, socket ${socket}`].push(
          (await page.evaluate(() => window.seen)) - start,
        );
      }
    });
    if (ttyd.pid)
      await withPhone({}, async ({ page }) =>
        times["ttyd, cached start"].push(await timeTtyd(page)),
      );
  }

  console.log(`${LINK_PROFILE}, ${RUNS} runs, load average ${loadavg()[0].toFixed(1)}`);
  for (const [name, values] of Object.entries(times)) {
    const sorted = values.map(Math.round).sort((a, b) => a - b);
    console.log(`${name}: median ${sorted[RUNS >> 1]} ms, from ${sorted[0]} to ${sorted.at(-1)}`);
  }
}

/** ttyd draws on a canvas, so its clock stops earlier: when its first output arrives. */
async function timeTtyd(page) {
  await page.addInitScript(() => {
    window.seen = new Promise((resolve) => {
      window.WebSocket = class extends WebSocket {
        constructor(...parameters) {
          super(...parameters);
          const isOutput = ({ data }) => new Uint8Array(data)[0] === "0".charCodeAt(0);
          this.addEventListener(
            "message",
            (event) => isOutput(event) && resolve(performance.now()),
          );
        }
      };
    });
  });
  await page.goto(`https://${LINK_SERVER_ADDR}:${TTYD_PORT}/`, { waitUntil: "commit" });
  return page.evaluate(() => window.seen);
}
