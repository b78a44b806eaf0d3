// A whole file as a user gets it: its name appears in a terminal, and a tap on that opens it in the
// reader, which fetches all of a text of this size. The clock starts with the name, because the app
// then dials its channel for files. Download then fetches it again, on the channel that is open.

import { appendFileSync, copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PHONE, ROWS } from "../../web/tests/browser/harness/phone.js";
import { watchFor } from "../rig/chromium.mjs";
import { textFile } from "./peers.mjs";

const NAME = "source.txt";
const SIZE = 8 << 20;
const TIMEOUT_MS = 120_000;

export async function fetchFile({ relay, machine, peers, withDevice, trials }) {
  const path = join(machine.home, NAME);
  copyFileSync(textFile(SIZE), path);
  const [opened, transferred, downloaded, tasks] = [[], [], [], []];
  for (let trial = 0; trial < trials; trial++) {
    // Any word might be a file's name, and would have the app dial early.
    const printed = machine.write("printed", "$\n");
    const id = await machine.run("exec tail -f printed");
    await withDevice(PHONE, async (device) => {
      const { page } = device;
      const fetched = async (count) => {
        const have = (count) => window.reads.length >= count && window.reads[count - 1];
        const options = { timeout: TIMEOUT_MS, polling: 200 };
        return (await page.waitForFunction(have, count, options)).jsonValue();
      };
      await page.goto(`${relay.url}/#/m/${machine.id}/s/${id}`);
      await device.shows("$");
      await page.evaluate(noteReads, SIZE);
      await page.evaluate(watchFor, { rows: ROWS, text: NAME });
      appendFileSync(printed, `${NAME}\n`);
      const named = await page.evaluate(() => window.seen);
      await device.tapText(NAME);
      const first = await fetched(1);
      opened.push(first.ended - named);
      transferred.push(first.ended - first.asked);

      await device.press("File actions");
      const [saved] = await Promise.all([
        page.waitForEvent("download", { timeout: TIMEOUT_MS }),
        device.press("Download"),
      ]);
      if (!readFileSync(await saved.path()).equals(readFileSync(path))) {
        throw new Error("The fetched file differs.");
      }
      const second = await fetched(2);
      downloaded.push(second.ended - second.asked);
      tasks.push(second.longestTask);
    });
  }
  await machine.killSessions();
  const others = await peers.measure({ measure: "fetch", peers: ["ssh"], trials });
  const target = { cell: [0.75, "ssh"], poor: [0.9, "ssh"] }[process.env.LINK_PROFILE];
  const targets = { WebTransport: target, WebSocket: target };
  return [
    { title: "Fetch 8 MiB of text, from its name on screen", samples: opened, others, targets },
    { title: "Of that, from the request to the last byte", samples: transferred },
    { title: "Then Download, from the request to the last byte", samples: downloaded },
    { title: "Longest task of over 50 ms in that download", samples: tasks, rank: 100 },
  ];
}

/** Runs in the page: `window.reads` lists the finished reads of `size` bytes. */
function noteReads(size) {
  window.reads = [];
  let [asked, longestTask] = [0, 0];
  new PerformanceObserver((list) => {
    const since = list.getEntries().filter(({ startTime }) => startTime > asked);
    longestTask = Math.max(longestTask, ...since.map(({ duration }) => duration));
  }).observe({ type: "longtask" });

  // Every control message passes through JSON.
  const { parse, stringify } = JSON;
  JSON.stringify = (message, ...rest) => {
    const isWhole = message?.type === "read" && message.length === undefined;
    if (isWhole) [asked, longestTask] = [performance.now(), 0];
    return stringify(message, ...rest);
  };
  JSON.parse = (...args) => {
    const message = parse(...args);
    if (message?.type === "eof" && message.bytes === size) {
      window.reads.push({ asked, ended: performance.now(), longestTask });
    }
    return message;
  };
}
