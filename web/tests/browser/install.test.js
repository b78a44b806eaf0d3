import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { get } from "node:https";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Device, PHONE, until, useWorld } from "./harness/index.js";

const world = useWorld({ gated: true });
const WITH_WORKER = { ...PHONE, serviceWorkers: "allow" };
const controlled = ({ page }) =>
  until(() => page.evaluate(() => !!navigator.serviceWorker.controller));

test("it can be installed, and opens from its cache with no network", async () => {
  const phone = await world.paired(WITH_WORKER);
  const id = await world.machine.run("echo hello; cat", "cached");
  await phone.sees("cached");
  await controlled(phone);
  const { installabilityErrors } = await phone.devtools("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);

  await phone.devtools("Network.clearBrowserCache");
  world.relay.gate.shut();
  await phone.page.reload();
  await phone.sees("Relay unreachable");
  await phone.page.context().setOffline(true);
  await phone.sees("You are offline");
  await phone.page.getByRole("link", { name: /^cached/ }).tap();
  await phone.sees("paste");
  world.relay.gate.open();
  await phone.page.context().setOffline(false);
  await phone.shows("hello");
  expect(phone.page.url()).toContain(id);
});

test("a new version replaces the old in one step, when it is asked to", async () => {
  const site = await startUpgradableSite();
  const phone = await world.device(WITH_WORKER);
  const { page } = phone;
  const caches = () => page.evaluate(() => window.caches.keys());
  await page.goto(site.url);
  await controlled(phone);
  const [old] = await caches();

  site.upgraded = true;
  await page.reload();
  await phone.sees("A new version is ready");
  await phone.sees("Your terminals");
  await phone.press("Update");
  await phone.sees("Your upgraded terminals");
  await expect.poll(caches).toEqual([expect.not.stringMatching(old)]);
});

test("an update reloads no tab under unfinished work", async () => {
  const phone = await world.paired(WITH_WORKER);
  const { page } = phone;
  await controlled(phone);
  await phone.press("New session");
  await page.getByLabel("Command", { exact: true }).fill("half a command");
  await page.evaluate(() => (window.original = true));
  const isOriginal = () => page.evaluate(() => window.original).catch(() => true);

  // A worker from another URL is a new version to the browser.
  const tab = new Device(await page.context().newPage(), true);
  await page.evaluate(async () => {
    const { installing } = await navigator.serviceWorker.register("/sw.js?next");
    await new Promise((done) => (installing.onstatechange = done));
  });
  await tab.page.goto("/");
  await tab.page.getByRole("navigation").getByRole("button", { name: "Update" }).tap();
  await tab.sees("Not updated");

  // As a tab of an older version does, without asking.
  await page.evaluate(async () => {
    const changed = new Promise((done) => (navigator.serviceWorker.oncontrollerchange = done));
    (await navigator.serviceWorker.ready).waiting.postMessage("activate");
    await changed;
  });
  expect(await page.getByLabel("Command", { exact: true }).inputValue()).toBe("half a command");
  expect(await isOriginal()).toBe(true);
  await phone.press("Dismiss");
  await until(async () => !(await isOriginal()));
});

/** The relay's app, or after `upgraded` one in which every asset has another name. */
async function startUpgradableSite() {
  const ca = readFileSync(world.relay.cert);
  const site = { upgraded: false };
  const server = createServer(async ({ url }, response) => {
    const { upgraded } = site;
    if (upgraded && /^\/assets\/(?!2\/)/.test(url)) return response.writeHead(404).end();
    const [original] = await once(
      get(world.relay.url + url.replace("/assets/2/", "/assets/"), { ca }),
      "response",
    );
    const body = await buffer(original);
    const type = original.headers["content-type"];
    const next = () =>
      `${body}`
        .replaceAll("assets/", "assets/2/")
        .replaceAll("Your terminals", "Your upgraded terminals")
        .replace(/(version:.)[0-9a-f]{16}/g, "$1next");
    response.writeHead(original.statusCode, { "content-type": type });
    response.end(upgraded && /html|javascript|css/.test(type) ? next() : body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  site.url = `http://127.0.0.1:${server.address().port}/`;
  return site;
}
