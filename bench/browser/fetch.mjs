// A whole file as a user gets it: its name appears in a terminal, a tap on that shows the first
// lines, and Download is chosen as soon as the menu offers it. The clock starts with the name,
// because the app then dials its channel for files.

import { appendFileSync, copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PHONE, ROWS } from "../../web/tests/browser/harness/phone.js";
import { pressInTurn, watchFor } from "../rig/chromium.mjs";
import { textFile } from "./peers.mjs";

const NAME = "source.txt";

export async function fetchFile({ relay, machine, peers, withDevice, trials }) {
  const path = join(machine.home, NAME);
  copyFileSync(textFile(8 << 20), path);
  const [whole, download, tasks] = [[], [], []];
  for (let trial = 0; trial < trials; trial++) {
    const printed = machine.write("printed", "ready\n");
    const id = await machine.run("exec tail -f printed");
    await withDevice(PHONE, async (device) => {
      const { page } = device;
      await page.goto(`${relay.url}/#/m/${machine.id}/s/${id}`);
      await device.shows("ready");
      await page.evaluate(noteTimes);
      await page.evaluate(pressInTurn, ["File actions", "Download"]);
      await page.evaluate(watchFor, { rows: ROWS, text: NAME });
      appendFileSync(printed, `${NAME}\n`);
      const named = await page.evaluate(() => window.seen);
      const [saved] = await Promise.all([
        page.waitForEvent("download", { timeout: 120_000 }),
        device.tapText(NAME),
      ]);
      if (!readFileSync(await saved.path()).equals(readFileSync(path))) {
        throw new Error("The fetched file differs.");
      }
      const { pressed, finished, longTasks } = await page.evaluate(() => window.times);
      whole.push(finished - named);
      download.push(finished - pressed);
      // The reader draws its first lines as the download begins, which is no part of the transfer.
      const late = longTasks.filter(({ startTime }) => startTime > (pressed + finished) / 2);
      tasks.push(Math.max(0, ...late.map(({ duration }) => duration)));
    });
  }
  await machine.killSessions();
  const others = await peers.measure({ measure: "fetch", peers: ["ssh"], trials });
  const target = { cell: [0.75, "ssh"], poor: [0.9, "ssh"] }[process.env.LINK_PROFILE];
  const targets = { WebTransport: target, WebSocket: target };
  return [
    {
      title: "Fetch 8 MiB of text, from its name to the saved file",
      samples: whole,
      others,
      targets,
    },
    { title: "Of that, from Download", samples: download },
    { title: "Longest task of over 50 ms in its second half", samples: tasks, rank: 100 },
  ];
}

/** Runs in the page. The app makes an address for the file once it has all of it. */
function noteTimes() {
  const times = (window.times = { longTasks: [] });
  const note = (name) => () => (times[name] = performance.now());
  addEventListener("click", () => times.finished ?? note("pressed")(), { capture: true });
  const { createObjectURL } = URL;
  URL.createObjectURL = (blob) => {
    note("finished")();
    return createObjectURL(blob);
  };
  new PerformanceObserver((list) =>
    times.longTasks.push(...list.getEntries().map((entry) => entry.toJSON())),
  ).observe({ type: "longtask" });
}
