/** The app across an upgrade: the release's browser profile, and a daemon that wasn't upgraded. */

import { randomBytes } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import {
  Device,
  PHONE,
  chromiumOptions,
  recordKeys,
  scratch,
  startMachine,
  startRelay,
  startStaticHost,
  staticLink,
  until,
} from "../browser/harness/index.js";
import { PUSH_ENV, startPushService } from "../browser/harness/push.js";
import { redirectSubscriptions } from "../browser/harness/subscribed-phone.js";
import { reads, searchFor, spyOnWire } from "../browser/reader/reading.js";
import { BUILDS, expectDaemon, forThisTest, startRelease } from "./builds.js";

const NOTIFICATIONS = "Tell me when a session waits";

/** A phone whose profile is on disk. `launch` starts its browser, also after `close`. */
async function newPhone(relay, baseURL = relay.url) {
  const [profile, service] = [scratch(), await startPushService(relay)];
  const [pushes, launched] = [{}, []];
  onTestFinished(async () => {
    await launched.at(-1)?.close();
    service.close();
    rmSync(profile, { recursive: true, maxRetries: 5 });
    expect(launched.flatMap((device) => device.errors)).toEqual([]);
  });
  async function launch() {
    const context = await chromium.launchPersistentContext(profile, {
      ...chromiumOptions(relay),
      ...PHONE,
      baseURL,
      reducedMotion: "reduce",
      permissions: ["notifications"],
    });
    context.setDefaultTimeout(30_000);
    await redirectSubscriptions(context, service, pushes);
    launched.push(new Device(context.pages()[0], true));
    return launched.at(-1);
  }
  return { launch, pushes };
}

/** Types into the terminal itself, and not into the message box. */
async function type({ page }, keys) {
  await page.locator(".xterm:not(.waiting) .xterm-helper-textarea").focus();
  await page.keyboard.type(keys);
}

const messageBox = ({ page }) => page.getByRole("textbox", { name: "Message" });
const cacheNames = ({ page }) => page.evaluate(() => caches.keys());
const entryScript = ({ page }) => page.locator("script[type=module]").getAttribute("src");

/** The requests that the daemon didn't know. `listAgents` goes ahead of `welcome`, to save time. */
async function unknownRequests({ page }) {
  const wire = await page.evaluate(() => window.wire);
  const requestOf = (at) => wire.slice(0, at).findLast(({ reqId }) => reqId === wire[at].reqId);
  return wire
    .flatMap(({ code }, at) => (code === "bad_message" ? [requestOf(at)?.type] : []))
    .filter((type) => type !== "listAgents");
}

/** What makes an installed app the same app as before. */
async function identityOf(phone) {
  const { id, scope, startUrl } = (await phone.devtools("Page.getAppManifest")).manifest;
  const worker = await phone.page.evaluate(() => navigator.serviceWorker.controller.scriptURL);
  return { id, scope, startUrl, worker };
}

test("the release's app works on, updates itself, and keeps what it stored", async () => {
  const { relay, machine, upgrade } = await startRelease(PUSH_ENV);
  const { launch, pushes } = await newPhone(relay);
  const shell = await machine.run("PS1='$ ' exec bash --norc", "shell");
  const silent = await machine.run("stty raw -echo; printf 'Run it?'; exec cat > keys");

  let phone = await (await launch()).pair(machine);
  await phone.press("Settings");
  await phone.press("Larger text");
  await phone.page.getByLabel("Show typing early").uncheck();
  await phone.page.getByLabel(NOTIFICATIONS).tap();
  await phone.page.getByRole("button", { name: /Send a test/ }).tap();
  await phone.sees("Sent");
  await phone.press("All sessions");
  await phone.page.getByRole("link", { name: /^shell/ }).tap();
  await phone.shows("$");
  await phone.send("echo before-$((1 + 1))");
  await messageBox(phone).fill("echo draft-$((6 * 7))");
  await until(() => phone.page.evaluate(() => Boolean(navigator.serviceWorker.controller)));
  const [oldCaches, oldScript] = [await cacheNames(phone), await entryScript(phone)];
  const identity = await identityOf(phone);
  const { subscription } = pushes;
  await phone.close();

  await upgrade();
  // The service worker still serves the release's app, which now meets today's relay and daemon.
  phone = await launch();
  await phone.open(machine, shell, "before-2");
  expect(await entryScript(phone)).toBe(oldScript);
  await type(phone, "echo after-$((1 + 2))\n");
  await phone.shows("after-3");
  // The browser would look by itself, but only after a delay of its own.
  await phone.page.evaluate(async () => void (await navigator.serviceWorker.ready).update());
  await phone.sees("A new version is ready");
  await Promise.all([phone.page.waitForEvent("load"), phone.press("Update")]);
  expect(await entryScript(phone)).not.toBe(oldScript);
  await expect.poll(() => cacheNames(phone)).toEqual([expect.not.stringMatching(oldCaches[0])]);
  expect(await identityOf(phone)).toEqual(identity);

  // Started from the home screen, it returns to the session that the release's app stored.
  await phone.page.addInitScript(() => {
    const real = matchMedia;
    window.matchMedia = (query) => real(query.includes("standalone") ? "all" : query);
  });
  await phone.page.goto(identity.startUrl);
  await phone.shows("before-2");
  expect(await messageBox(phone).inputValue()).toBe("echo draft-$((6 * 7))");
  await phone.press("Send");
  await phone.shows("draft-42");

  // Today's guard on Enter also protects a session that the release started.
  await phone.open(machine, silent, "Run it?");
  await messageBox(phone).fill("No, don't");
  await phone.press("Send");
  await phone.sees("Enter was not pressed");
  await phone.press("Esc");
  await expect.poll(() => machine.read("keys")).toBe("No, don't\x1b");

  await phone.page.goto("/#/settings");
  expect(await phone.page.getByLabel("Text size", { exact: true }).textContent()).toBe("14");
  expect(await phone.page.getByLabel("Show typing early").isChecked()).toBe(false);
  await phone.page.getByRole("button", { name: /Send a test/ }).tap();
  await expect.poll(() => subscription.delivered().length).toBe(2);
  expect(await machine.json("devices")).toHaveLength(1);
});

test("today's app pairs, types, sends, reads and uploads with the release's daemon", async () => {
  const relay = forThisTest(await startRelay({ binaries: BUILDS.today }));
  const machine = forThisTest(await startMachine(relay, { binaries: BUILDS.release }));
  await expectDaemon(machine, "release");
  machine.write("notes.txt", "read through the release");
  await machine.run("echo still building; cat", "build");

  // From a static host, which is where the app can be newer than any computer.
  const host = forThisTest(await startStaticHost());
  const phone = await (await newPhone(relay, host.url)).launch();
  await spyOnWire(phone);
  await phone.page.goto(staticLink(host, relay.url, await machine.pairingLink()));
  await phone.press("Pair");
  await phone.page.getByRole("link", { name: /^build/ }).waitFor();
  await phone.sees("still building");
  await phone.newShell();
  await phone.send("ls notes*");
  await phone.shows("notes.txt");
  await phone.tapText("notes.txt");
  await reads(phone, "read through the release");
  await phone.press("Search");
  await searchFor(phone, "through");
  await phone.sees(/^1 of 1$/);

  const received = await recordKeys(machine, phone);
  await type(phone, "typed");
  await received("typed");

  const photo = { name: "photo.jpg", mimeType: "image/jpeg", buffer: randomBytes(200_000) };
  await phone.press("Attach a file");
  const chooser = phone.page.waitForEvent("filechooser");
  await phone.press("Choose photos or files");
  await (await chooser).setFiles(photo);
  const path = join(machine.env.TRANSOM_HOME, "inbox", photo.name);
  await expect.poll(() => messageBox(phone).inputValue()).toContain(path);
  expect(readFileSync(path).equals(photo.buffer)).toBe(true);
  expect(await unknownRequests(phone)).toEqual([]);
});

test("an app on a static host says that the release's relay must be upgraded", async () => {
  const { relay, machine } = await startRelease();
  const host = forThisTest(await startStaticHost());
  const phone = await (await newPhone(relay, host.url)).launch();
  await phone.page.goto(staticLink(host, relay.url, await machine.pairingLink()));
  await phone.press("Pair");
  await phone.sees("Upgrade the relay");
  expect(await machine.json("devices")).toEqual([]);
});

test("a session that the release started is searched, and its names open", async () => {
  const { relay, machine, upgrade } = await startRelease();
  machine.write("sub/main.c", "the file in sub");
  const id = await machine.run("echo the Needle; seq 3000; cd sub; echo main.c:1; exec cat");
  await upgrade();

  const phone = await (await (await newPhone(relay)).launch()).pair(machine);
  await phone.open(machine, id, "main.c:1");
  await phone.tapText("main.c:1");
  await reads(phone, "the file in sub");
  await phone.page.goBack();
  await phone.press("Session menu");
  await phone.press("Find in history");
  await phone.page.getByRole("textbox", { name: "Find in history" }).fill("needle");
  await phone.sees(/^1 of 1$/);
  await phone.shows("the Needle");
});
