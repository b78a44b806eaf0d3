// From navigating to the installed app, in a browser that has just started, until a prompt shows.

import { PHONE, ROWS } from "../../web/tests/browser/harness/phone.js";
import { pressInTurn, watchFor } from "../rig/chromium.mjs";

export async function launch({ relay, machine, peers, withDevice, trials }) {
  const timePrompt = (url, buttons) =>
    withDevice(PHONE, async ({ page }) => {
      await page.addInitScript(watchFor, { rows: ROWS, text: "$" });
      await page.addInitScript(pressInTurn, buttons);
      await page.goto(url, { waitUntil: "commit" });
      return page.evaluate(() => window.seen);
    });
  const [existing, fresh] = [[], []];
  for (let trial = 0; trial < trials; trial++) {
    fresh.push(await timePrompt(`${relay.url}/`, ["New session", "Start on"]));
    const [{ id }] = await machine.json("ls");
    existing.push(await timePrompt(`${relay.url}/#/m/${machine.id}/s/${id}`, []));
    await machine.killSessions();
  }
  const others = await peers.measure({ measure: "start", peers: ["ssh"], trials });
  const targets = { WebTransport: [0.25, "ssh"], WebSocket: [0.3, "ssh"] };
  return [
    { title: "Launch to the prompt of a session that exists", samples: existing, others, targets },
    { title: "Launch to the prompt of a new shell", samples: fresh, others, targets },
  ];
}
