/** The app against stand-ins for what Safari and other WebKit browsers do, or are reported to. */

import { expect, test } from "vitest";
import { DESKTOP, recordKeys, until, useWorld } from "./harness/index.js";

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

/** Safari reports the Enter that commits a composition after its end, with only this key code. */
const commitAsSafari = (field) =>
  field.dispatchEvent("keydown", { key: "Enter", code: "Enter", keyCode: 229, isComposing: false });

test("the Enter that commits a composition doesn't send the message", async () => {
  const desktop = await world.paired(DESKTOP);
  const received = await recordKeys(world.machine, desktop, "", { echo: true });
  const box = desktop.page.getByRole("textbox", { name: "Message" });
  await box.fill("nihon");
  await commitAsSafari(box);
  await desktop.page.keyboard.insertText(" go");
  await box.press("Enter");
  await received("nihon go\r");
});

test("the Enter that commits a composition on a phone doesn't reach the program", async () => {
  const phone = await world.paired();
  const received = await recordKeys(world.machine, phone);
  await phone.tapText("ready");
  // With a sticky modifier the app sends Enter itself. Without one, xterm.js would drop this key.
  await phone.press("Alt");
  await commitAsSafari(phone.page.getByLabel("Type in the terminal"));
  await phone.page.keyboard.type("b");
  await received("\x1bb");
});

test("the app starts, pairs and connects though making a key fails now and then", async () => {
  const phone = await world.device();
  await phone.page.addInitScript(() => {
    const generateKey = crypto.subtle.generateKey.bind(crypto.subtle);
    let calls = 0;
    crypto.subtle.generateKey = async (algorithm, ...rest) => {
      if (algorithm === "X25519" && ++calls % 3 !== 0) throw new DOMException("", "OperationError");
      return generateKey(algorithm, ...rest);
    };
  });
  await phone.pair(world.machine);
  await phone.sees("Connected");
});
