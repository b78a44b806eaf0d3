import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { request } from "node:https";
import { pipeline } from "node:stream";
import { buffer } from "node:stream/consumers";
import { connect } from "node:tls";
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

  const cached = await phone.page.evaluate(async () => {
    const requests = await (await caches.open((await caches.keys())[0])).keys();
    return requests.map(({ url }) => url).join();
  });
  expect(cached).toMatch(/MarkdownViewer/);
  expect(cached).not.toMatch(/mermaid|katex|(?<!photo-)worker/i);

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
  const site = await startUpgradableSite();
  const phone = await world.device(WITH_WORKER);
  const { page } = phone;
  await page.goto((await world.machine.pairingLink()).replace(`${world.relay.url}/`, site.url));
  await phone.press("Pair");
  await controlled(phone);
  const tab = new Device(await page.context().newPage(), true);
  await tab.page.goto(site.url);
  await tab.sees("New session");
  await phone.press("New session");
  const command = page.getByLabel("Command", { exact: true });
  await command.fill("half a command");

  site.upgraded = true;
  await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
  await tab.page.getByRole("navigation").getByRole("button", { name: "Update" }).tap();
  await tab.sees("Not updated");

  // As a tab of an older version does, without asking.
  await page.evaluate(async () => {
    (await navigator.serviceWorker.ready).waiting.postMessage("activate");
  });
  await until(() => isUpgraded(tab));
  expect(await command.inputValue()).toBe("half a command");
  expect(await isUpgraded(phone)).toBe(false);
  await phone.press("Dismiss");
  await until(() => isUpgraded(phone));
  await phone.sees("New session");
});

test("an update keeps the reader open in the tab that installed the app", async () => {
  const site = await startUpgradableSite();
  const phone = await world.device(WITH_WORKER);
  const { page } = phone;
  await page.goto((await world.machine.pairingLink()).replace(`${world.relay.url}/`, site.url));
  await phone.press("Pair");
  await controlled(phone);
  await phone.newShell();
  await phone.press("Files");
  await page.getByRole("tab", { name: "Changes" }).tap();
  await phone.sees("No repository here");

  site.upgraded = true;
  await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
  await phone.press("Update");
  await until(() => isUpgraded(phone));
  await phone.sees("No repository here");
  await phone.press("Back");
  await page.getByRole("tab", { name: "Changes" }).waitFor();
});

/** Whether the page runs the site's upgraded app. While it reloads, it runs none. */
const isUpgraded = ({ page }) =>
  page.evaluate(() => !!document.querySelector("script[src*='assets/2/']")).catch(() => false);

/**
 * A proxy for the relay. After `upgraded` it serves an app in which every asset has another name.
 * Registering a worker under a second URL would not do: the app registers the first again at each
 * start, and that worker's installation races with whatever the test does next.
 */
async function startUpgradableSite() {
  const ca = readFileSync(world.relay.cert);
  const site = { upgraded: false };
  const server = createServer(async (incoming, response) => {
    const { upgraded } = site;
    const { url, method } = incoming;
    if (upgraded && /^\/assets\/(?!2\/)/.test(url)) return response.writeHead(404).end();
    const forwarded = request(world.relay.url + url.replace("/assets/2/", "/assets/"), {
      ca,
      method,
    });
    const [original] = await once(incoming.pipe(forwarded), "response");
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
  const sockets = [];
  server.on("upgrade", ({ url, rawHeaders }, socket) => {
    const { hostname: host, port } = new URL(world.relay.url);
    const upstream = connect({ host, port, ca });
    const headers = rawHeaders.map((text, i) => text + (i % 2 ? "\r\n" : ": ")).join("");
    upstream.write(`GET ${url} HTTP/1.1\r\n${headers}\r\n`);
    pipeline(socket, upstream, socket, () => {});
    sockets.push(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close().closeAllConnections();
    for (const socket of sockets) socket.destroy();
  });
  site.url = `http://127.0.0.1:${server.address().port}/`;
  return site;
}
