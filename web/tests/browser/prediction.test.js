import { beforeEach, expect, test } from "vitest";
import { DESKTOP, ROWS, until, useWorld } from "./harness/index.js";

const world = useWorld({ gated: true });
beforeEach(() => world.relay.gate.delay(0));

/** A shell behind a round trip of 300 ms, in a page that notes every guess it draws. */
async function slowShell(prepare = () => {}) {
  const device = await world.paired(DESKTOP);
  await prepare(device);
  await device.newShell();
  world.relay.gate.delay(150);
  await device.page.evaluate((rows) => {
    window.guesses = [];
    const overlay = document.querySelector(".xterm:not(.waiting) .prediction");
    const note = () => {
      const truth = [...document.querySelectorAll(rows)].map((row) => row.textContent).join("");
      if (overlay.textContent) window.guesses.push({ guess: overlay.textContent, truth });
    };
    new MutationObserver(note).observe(overlay, { childList: true });
  }, ROWS);
  return device;
}

const takeGuesses = ({ page }) => page.evaluate(() => window.guesses.splice(0));

/** On a busy machine an echo can come too late to count, so this types until one has. */
async function typeUntilGuessing(device) {
  let typed = "";
  await until(async () => {
    await device.page.keyboard.type("a");
    await device.shows(`$ ${(typed += "a")}`);
    return (await takeGuesses(device)).length > 0;
  }, "a guess");
}

test("typing shows before its echo, and never touches the true screen", async () => {
  const device = await slowShell();
  await typeUntilGuessing(device);
  await device.page.keyboard.type("Z");
  await device.shows("aZ");
  const [first] = await takeGuesses(device);
  expect(first.guess).toBe("Z");
  expect(first.truth).not.toContain("Z");
  await expect.poll(() => device.page.locator(".prediction").textContent()).toBe("");
});

test("a password is never shown, though guessing was on just before", async () => {
  const device = await slowShell();
  const { keyboard } = device.page;
  await typeUntilGuessing(device);
  await keyboard.type('=1; read -sp Password: p; echo " ${#p} keys"\n');
  await device.shows(/^Password:/m);
  await takeGuesses(device);
  await keyboard.type("hunter22\n", { delay: 120 });
  await device.shows("8 keys");
  expect(await takeGuesses(device)).toEqual([]);
});

test("it can be turned off", async () => {
  const device = await slowShell(async (device) => {
    await device.press("Settings");
    await device.page.getByLabel("Show typing early on a slow link").uncheck();
    await device.page.goBack();
  });
  for (const typed of ["a", "ab", "abc"]) {
    await device.page.keyboard.type(typed.at(-1));
    await device.shows(`$ ${typed}`);
  }
  expect(await takeGuesses(device)).toEqual([]);
});
