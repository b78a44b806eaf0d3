import { expect, test } from "vitest";
import { DESKTOP, PHONE, useWorld } from "./harness/index.js";

const world = useWorld();

const pageUp = ({ page }) => page.keyboard.press("Shift+PageUp");
const drag = (device) => device.stroke([150, 400, 650].map((y) => ({ x: 200, y })));
async function wheel({ page }) {
  await page.mouse.move(800, 400);
  await page.mouse.wheel(0, -2000);
}

// The last column is the history that the first snapshot brings. After a flood there is none, and
// the terminal has nothing to scroll.
test.each([
  ["Shift+PageUp", DESKTOP, pageUp, 10],
  ["the wheel", DESKTOP, wheel, 0],
  ["a drag", PHONE, drag, 0],
])("%s fetches the history that the snapshot left out", async (_, options, scrollUp, history) => {
  // The app fetches history by itself once output stops, so this output never does.
  const spin = "while printf '\\rspinning'; do sleep 0.05; done";
  const id = await world.machine.run(`echo oldest; seq 80; ${spin}`);
  const device = await world.paired(options);
  await device.page.evaluate((history) => {
    const { stringify } = JSON;
    JSON.stringify = (value, ...args) =>
      stringify(value?.type === "attach" && value.history ? { ...value, history } : value, ...args);
  }, history);
  await device.open(world.machine, id, "spinning");

  await expect.poll(() => scrollUp(device).then(() => device.rows())).toContain("oldest");
});
