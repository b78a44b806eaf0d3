/** Today's app pairs and revokes a phone on several machines, one of which runs the release. */

import { expect, onTestFinished, test } from "vitest";
import { PHONE, launchChromium, openDevice } from "../browser/harness/index.js";
import { startMachine, startRelay } from "../browser/harness/index.js";
import { BUILDS, expectDaemon, forThisTest } from "./builds.js";

const labelsOn = async (machine) => (await machine.json("devices")).map(({ label }) => label);

test("one code pairs with the release's daemon too, and a revocation waits for it", async () => {
  const relay = forThisTest(await startRelay());
  const desk = forThisTest(await startMachine(relay));
  const old = forThisTest(await startMachine(relay, { binaries: BUILDS.release }));
  await expectDaemon(old, "release");
  const browser = await launchChromium(relay);
  onTestFinished(() => browser.close());
  const tablet = await openDevice(browser, relay, PHONE);
  const phone = await openDevice(browser, relay, PHONE);
  const { page } = tablet;
  for (const machine of [desk, old]) {
    await page.goto(await machine.pairingLink());
    await page.getByLabel("Name of this device").fill("Tablet");
    await tablet.press("Pair");
    await page.waitForURL(/#\/$/);
  }
  const states = page.locator(".settings .machine-heading");
  await page.goto("./#/settings");
  await expect.poll(() => states.getByText("Connected").count()).toBe(2);
  await tablet.press("Pair another device");
  await tablet.press("Copy the link");
  await tablet.sees("Copied");
  await phone.page.goto(await tablet.clipboard());
  await phone.press("Pair");
  await phone.page.waitForURL(/#\/$/);
  const rows = page.locator(".devices").getByText("Android phone");
  await expect.poll(() => rows.count()).toBe(2);
  await tablet.press("OK");

  await old.transom("down");
  await states.getByText("Machine offline").waitFor();
  await page.locator(".devices:not(:has(.footnote))").getByText("Android phone").tap();
  await tablet.press("Revoke");
  // The release's daemon keeps no install id.
  await page.getByRole("checkbox", { name: /no install id to compare/ }).tap();
  await tablet.press("Revoke");
  await tablet.sees("until the next contact");
  expect(await labelsOn(desk)).toEqual(["Tablet"]);
  expect(await labelsOn(old)).toEqual(["Tablet", "Android phone"]);

  await page.reload();
  await old.up();
  await tablet.sees(/“Android phone” is revoked on \S+ and \S+\.$/);
  expect(await labelsOn(old)).toEqual(["Tablet"]);
  expect([...tablet.errors, ...phone.errors]).toEqual([]);
});
