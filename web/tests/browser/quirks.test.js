/** The app against stand-ins for what Safari is reported to do. */

import { expect, test } from "vitest";
import { until, useWorld } from "./harness/index.js";

const world = useWorld();

test("the app fills the screen again though the viewport is stale at its event, or has none", async () => {
  const { page } = await world.device();
  await page.clock.install();
  await page.goto("/");
  await page.getByLabel("Pairing link").waitFor();
  await page.clock.pauseAt(Date.now() + 60_000);
  const height = () =>
    page.evaluate(() => document.documentElement.style.getPropertyValue("--viewport-height"));
  const setHeight = (value) =>
    page.evaluate((value) => {
      Object.defineProperty(visualViewport, "height", { value, configurable: true });
    }, value);

  let next = 400;
  for (const type of ["resize", "focusout", "pageshow"]) {
    await page.evaluate((type) => {
      const targets = { resize: visualViewport, focusout: document.body, pageshow: window };
      targets[type].dispatchEvent(new Event(type, { bubbles: true }));
    }, type);
    for (const ms of [20, 300]) {
      await setHeight(++next);
      await page.clock.runFor(ms);
      expect(await height(), `${ms} ms after ${type}`).toBe(`${next}px`);
    }
  }
});

test("a database that never opens is reported, and read again when the app comes back", async () => {
  const phone = await world.paired();
  const { page } = phone;
  await page.clock.install();
  await page.addInitScript(() => {
    const silent = Object.create(IDBOpenDBRequest.prototype, {
      addEventListener: { value() {} },
    });
    indexedDB.open = () => (window.opening = silent);
  });
  await page.reload();
  await until(() => page.evaluate(() => window.opening));
  await page.clock.fastForward(10_000);
  await phone.sees("IndexedDB does not answer");
  await page.evaluate(() => delete indexedDB.open);
  await phone.setHidden(false);
  await phone.sees("No sessions yet");
});
