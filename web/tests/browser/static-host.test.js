/** The exported app, in a directory of a plain file host. */

import * as fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { lacks, startFileServer } from "./harness/file-servers.js";
import {
  Device,
  PHONE,
  TRANSOM,
  startStaticHost,
  staticLink,
  until,
  useWorld,
} from "./harness/index.js";
import { PUSH_ENV, startPushService } from "./harness/push.js";
import { openSubscribedPhone } from "./harness/subscribed-phone.js";
import { CONTENTS, backToTerminal, pdf } from "./reader/reading.js";

const world = useWorld({ env: PUSH_ENV });
const SERVER = process.env.TRANSOM_FILE_SERVER ?? "nginx";
const WITH_WORKER = { ...PHONE, serviceWorkers: "allow" };
const FILES = {
  "report.pdf": pdf("First page"),
  "plan.md": "# $\\pi$\n```mermaid\ngraph LR\nA --> B\n```",
  "main.rs": "fn main() {}",
};

const controlled = ({ page }) =>
  until(() => page.evaluate(() => !!navigator.serviceWorker.controller));
const cacheNames = ({ page }) => page.evaluate(() => caches.keys());

async function newHost(quirks) {
  const host = await startStaticHost();
  onTestFinished(() => host.dispose());
  return Object.assign(host, quirks);
}

/** Opens each viewer that fetches code, fonts or a worker of its own. */
async function readFiles(phone) {
  const { page } = phone;
  await phone.tapText("report.pdf");
  await phone.sees("First page");
  await backToTerminal(phone);
  await phone.tapText("plan.md");
  await page.locator("figure img").waitFor();
  await page.locator(".katex").waitFor();
  await backToTerminal(phone);
  await phone.tapText("main.rs");
  await page.locator(`${CONTENTS} .cm-line span`).getByText("fn").waitFor();
  await backToTerminal(phone);
  const failedFonts = () => [...document.fonts].filter(({ status }) => status === "error").length;
  expect(await page.evaluate(failedFonts)).toBe(0);
}

test(`from ${SERVER} it pairs, installs, notifies and reads, also with the host gone`, async ({
  skip,
}) => {
  skip(lacks(SERVER), `${SERVER} is not installed`);
  const { machine } = world;
  const host = await startFileServer(SERVER);
  onTestFinished(() => host.dispose());
  const service = await startPushService(world.relay);
  onTestFinished(() => service.close());
  await machine.transom("app-url", host.url);
  onTestFinished(() => machine.transom("app-url", "--reset"));
  for (const [name, content] of Object.entries(FILES)) machine.write(name, content);
  const names = Object.keys(FILES).join(" ");
  const notify = `until [ -e go ]; do sleep 0.1; done; ${TRANSOM} notify 'Look here'`;
  const id = await machine.run(`ls -1 ${names}; ${notify}; exec cat`);

  const phone = await openSubscribedPhone(world, service, machine, host.url);
  const { page } = phone;
  const missing = [];
  page.context().on("response", (it) => it.status() >= 400 && missing.push(it.url()));
  const { installabilityErrors } = await phone.devtools("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
  const { manifest } = await phone.devtools("Page.getAppManifest");
  expect(manifest).toMatchObject({ scope: host.url, startUrl: host.url });

  machine.write("go", "");
  await phone.forward("Look here");
  await page.goto("about:blank");
  await page.goto(new URL(await phone.tap("Look here"), host.url).href);
  await phone.shows("report.pdf");
  await readFiles(phone);
  expect(missing).toEqual([]);

  await host.stop();
  await phone.devtools("Network.clearBrowserCache");
  const cached = await page.goto(`index.html#/m/${machine.id}/s/${id}`);
  expect(await cached.allHeaders()).toMatchObject({ "cross-origin-opener-policy": "same-origin" });
  await phone.shows("report.pdf");
  await readFiles(phone);
});

test("an update waits until a host that caches and redirects has all of it", async () => {
  const host = await newHost({ redirectsIndex: true, headers: { "cache-control": "max-age=600" } });
  const phone = await world.deviceOn(host, WITH_WORKER);
  await phone.page.goto(`${host.url.slice(0, -1)}#/add`);
  await controlled(phone);
  expect(phone.page.url()).toBe(`${host.url}#/add`);
  await phone.page.goto("./");
  const [old] = await cacheNames(phone);

  const edit = (name, change) => {
    const path = join(host.directory, name);
    fs.writeFileSync(path, change(fs.readFileSync(path, "utf8")));
  };
  const moved = (text) => text.replaceAll("assets/", "assets/2/");
  const install = () =>
    phone.page.evaluate(async () => {
      const { installing } = await (await navigator.serviceWorker.ready).update();
      await new Promise((changed) => (installing.onstatechange = changed));
      return installing.state;
    });
  edit("sw.js", (text) => moved(text).replace(/(version:.)[0-9a-f]{16}/g, "$1next"));
  expect(await install(), "with the old page").toBe("redundant");
  edit("index.html", (text) => moved(text).replace("<title>", "<title>New "));
  expect(await install(), "with 404 for the new assets").toBe("redundant");
  host.fallsBack = true;
  expect(await install(), "with the page in place of the new assets").toBe("redundant");

  fs.renameSync(join(host.directory, "assets"), join(host.directory, "2"));
  fs.mkdirSync(join(host.directory, "assets"));
  fs.renameSync(join(host.directory, "2"), join(host.directory, "assets/2"));
  expect(await install()).toBe("installed");
  await phone.press("Update");
  await expect.poll(() => phone.page.title().catch(() => "")).toBe("New Transom");
  await phone.sees("Your terminals");
  await expect.poll(() => cacheNames(phone)).toEqual([expect.not.stringMatching(old)]);
  const directory = new URL(host.url).pathname.slice(0, -1);
  expect(host.requested.filter((path) => !path.startsWith(directory))).toEqual([]);
});

test("if the app and a daemon share no version, it names the one to upgrade", async () => {
  const host = await newHost();
  const phone = await world.deviceOn(host);
  const { page } = phone;
  // No build speaks another version, so the page is made to read one in `welcome`.
  await page.addInitScript(() => {
    const { parse } = JSON;
    JSON.parse = (...args) => {
      const value = parse(...args);
      if (value?.type === "welcome") value.version += window.versionsAhead ?? 0;
      return value;
    };
  });
  await page.goto(staticLink(host, world.relay.url, await world.machine.pairingLink()));
  await phone.press("Pair");
  await phone.sees("New session");
  const meetDaemon = async (ahead) => {
    await page.evaluate((ahead) => void (window.versionsAhead = ahead), ahead);
    await world.machine.transom("down");
    await world.machine.up();
  };

  await meetDaemon(1);
  await phone.sees("Upgrade the app");
  await phone.sees(`publish the files at ${new URL(host.url).host}`);
  await meetDaemon(-1);
  await phone.sees("Upgrade the machine");
  // Once they agree again, the app needs no reload and no new pairing.
  await meetDaemon(0);
  await phone.newShell();
});

test("another page can't frame the app, or steer a tab that it opened", async () => {
  const [host, other] = [await newHost(), await newHost()];
  fs.writeFileSync(join(other.directory, "other.html"), `<iframe src="${host.url}"></iframe>`);
  const phone = await world.deviceOn(other);
  const { page } = phone;
  await page.addInitScript(() => {
    window.touched = [];
    for (const name of ["localStorage", "sessionStorage", "indexedDB", "caches", "fetch"]) {
      Object.defineProperty(window, name, { get: () => void window.touched.push(name) });
    }
  });
  await page.goto("other.html");
  const frame = page.frames()[1];
  await frame.getByText("does not run inside another page").waitFor();
  expect(await frame.evaluate(() => window.touched)).toEqual([]);
  expect(phone.errors.splice(0)).toEqual([expect.stringContaining("does not run in a frame")]);

  const popup = page.waitForEvent("popup");
  await page.evaluate((url) => void (window.app = open(url)), host.url);
  const tab = new Device(await popup, true);
  await tab.sees("Your terminals");
  const steer = () => page.evaluate(() => void (window.app.location = location.href));
  await expect(steer()).rejects.toThrow(/permission to navigate/);
});

test("the page has the relay's policy, and no other file can hold script", async () => {
  const phone = await world.device();
  const { page } = phone;
  const answer = await page.request.get("/", { ignoreHTTPSErrors: true });
  const header = answer.headers()["content-security-policy"];
  await page.goto("/");
  const inPage = await page.locator("meta[http-equiv]").getAttribute("content");
  // A page's own policy can't forbid frames.
  expect(`${inPage}; frame-ancestors 'none'`).toBe(header);
  const { manifest } = await phone.devtools("Page.getAppManifest");
  const root = `${world.relay.url}/`;
  expect(manifest).toMatchObject({ id: root, scope: root, startUrl: root });

  // Opened directly, these would be documents of the app's origin without any policy.
  const { directory } = await newHost();
  const names = fs.readdirSync(directory, { recursive: true });
  const documents = names.filter((name) => /\.(x?html?|svg|xml|pdf)$/.test(name));
  expect(documents.sort()).toEqual(["icons/icon.svg", "index.html"]);
  const icon = fs.readFileSync(join(directory, "icons/icon.svg"), "utf8");
  expect(icon).not.toMatch(/script|href|\son\w+=/i);
});

test("every file has a name that hosts publish as it is", async () => {
  const { directory } = await newHost();
  const names = fs.readdirSync(directory, { recursive: true }).filter((it) => it !== ".nojekyll");
  // Jekyll leaves out names that begin with these, and many hosts know no type for `.mjs`.
  expect(names.filter((name) => /(^|\/)[_.]|[^\w./-]|\.mjs$/.test(name))).toEqual([]);
  // A Mac's disk doesn't tell letter case apart.
  expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(names.length);
});
