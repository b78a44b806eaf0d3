/** What a previewed page can't reach. It shares an origin with the worker, and can pose as it. */

import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Device, useWorld } from "../harness/index.js";
import { reads } from "../reader/reading.js";
import {
  expectErrors,
  goTo,
  inPage,
  listedErrors,
  pageShows,
  previewed,
  serve,
  usePreviews,
} from "./previewing.js";

const world = useWorld();
const previews = usePreviews(world);
const POLICY = /Content Security Policy/;

// The functions up to the first test run in the previewed page.

async function storeEverywhere(name) {
  document.cookie = `${name}=1`;
  localStorage[name] = sessionStorage[name] = "1";
  await new Promise((opened) => (indexedDB.open(name).onsuccess = opened));
  await caches.open(name);
  await navigator.storageBuckets.open(name);
  await (await navigator.storage.getDirectory()).getFileHandle(name, { create: true });
}

async function allStored() {
  return [
    document.cookie.split("=")[0] || [],
    Object.keys(localStorage),
    Object.keys(sessionStorage),
    (await indexedDB.databases()).map(({ name }) => name),
    await caches.keys(),
    await navigator.storageBuckets.keys(),
    await Array.fromAsync((await navigator.storage.getDirectory()).keys()),
  ].flat();
}

/** Gets the worker's port from the app, sends each request, and gives how each ended. */
async function poseAsWorker(requests) {
  const port = await new Promise((resolve) => {
    addEventListener("message", ({ ports }) => resolve(ports[0]));
    top.postMessage({ type: "bootstrap", version: 1 }, "*");
  });
  for (const junk of [null, 7, { id: 0, type: "request" }]) port.postMessage(junk);
  const usual = { method: "GET", url: `${origin}/`, headers: [], referrer: "", destination: "" };
  const ends = [];
  for (const [index, fields] of requests.entries()) {
    const request = { ...usual, mode: "cors", credentials: "include", ...fields };
    port.postMessage({ type: "request", id: index + 1, request });
    ends.push(
      await new Promise((resolve) => {
        port.onmessage = ({ data: { id, type } }) =>
          id === index + 1 && ["end", "fail"].includes(type) && resolve(type);
      }),
    );
  }
  return ends;
}

const fetched = (urls) =>
  Promise.all(
    urls.map((url) =>
      fetch(url, { mode: "no-cors" }).then(
        (response) => response.text(),
        () => "failed",
      ),
    ),
  );

test("a page reaches neither the app, nor the channel, nor another port", async () => {
  const [site, other] = [await serve({ "/": "Mine" }), await serve({ "/": "Other" })];
  const phone = await previews.phone([site.url]);
  await phone.tapText("localhost");
  await pageShows(phone, "Mine");

  expect(await inPage(phone, allStored)).toEqual([]);
  const reachOut = () =>
    [() => top.localStorage, () => top.document, () => (top.location = "/elsewhere")].map((it) => {
      try {
        return void it();
      } catch ({ name }) {
        return name;
      }
    });
  expect(await inPage(phone, reachOut)).toEqual(Array(3).fill("SecurityError"));
  const addresses = [other.url, `https://127.0.0.1:${other.port}`, `${site.url}/`];
  expect(await inPage(phone, fetched, addresses)).toEqual([
    "failed",
    "failed",
    "<!doctype html>Mine",
  ]);
  const socket = (port) =>
    new Promise((failed) => (new WebSocket(`ws://localhost:${port}`).onerror = () => failed()));
  await inPage(phone, socket, other.port);

  // Any site could open a tab at the preview origin.
  const tab = await phone.page.context().newPage();
  expect((await tab.goto(previews.origin)).status()).toBe(404);

  site.seen.length = 0;
  const forged = [
    { url: other.url },
    { url: `http://127.0.0.2:${site.port}/` },
    { method: "GET / HTTP/1.1\r\nX:" },
    { method: "Trace" },
    { headers: [["x", "1\r\nHost: forged"]] },
    { headers: [["Host", "forged"]] },
    { headers: [["host", "forged"]], type: "openForward", port: other.port },
  ];
  expect(await inPage(phone, poseAsWorker, forged)).toEqual([...Array(6).fill("fail"), "end"]);
  expect(site.seen.map(({ headersDistinct }) => headersDistinct.host)).toEqual([
    [`localhost:${site.port}`],
  ]);
  expect([other.seen, other.open()]).toEqual([[], 0]);
  expect(await listedErrors(phone)).toContain("A preview reaches no other port.");
  expectErrors(phone, POLICY);
});

test("a preview finds its own cookies and storage, and never another's, in any tab", async () => {
  const [first, second] = [await serve({ "/": "First" }), await serve({ "/": "Second" })];
  const phone = await previews.phone([first.url]);
  const session = phone.page.url();
  await phone.tapText("localhost");
  await pageShows(phone, "First");
  await inPage(phone, storeEverywhere, "first");
  expect(await inPage(phone, allStored)).toEqual(Array(7).fill("first"));
  await phone.press("Back");
  await phone.tapText("localhost");
  await pageShows(phone, "First");
  expect(await inPage(phone, allStored)).toEqual(Array(6).fill("first"));

  await goTo(phone, `${second.port}`);
  await pageShows(phone, "Second");
  expect(await inPage(phone, allStored)).toEqual([]);
  expect(second.seen.map(({ headers }) => headers.cookie)).toEqual([undefined]);
  await inPage(phone, storeEverywhere, "second");

  const tab = new Device(await phone.page.context().newPage(), true);
  await tab.page.goto(session);
  await tab.tapText("localhost");
  await pageShows(tab, "First");
  await phone.sees("Another preview is open");
  expect(phone.page.frames()).toHaveLength(1);
  // The cookie is all that was kept for it.
  expect(await inPage(tab, allStored)).toEqual(["first"]);
  await tab.press("Errors: 0");
  await tab.press("Clear cookies and storage");
  await expect.poll(() => first.seen.at(-1).headers.cookie).toBeUndefined();

  // The origin is now the first's, but this tab's sessionStorage is still the second's.
  await goTo(phone, `${first.port}`);
  await pageShows(phone, "First");
  expect(await inPage(phone, allStored)).toEqual([]);
});

test("an HTML file loads its folder and below, nothing else of the machine, and nothing remote", async () => {
  const remote = await serve({ "/": "Remote" });
  const { machine } = world;
  const secret = machine.write("report-secret.txt", "secret");
  machine.write("report/lib/a b.js", 'document.querySelector("h1").append(" is 93 %")');
  machine.write("report/lib/index.html", "<p>Détails");
  machine.write("report/style.css", "h1 { color: rgb(0, 128, 0) }");
  machine.write(
    "report/index.html",
    `<!doctype html><link rel="stylesheet" href="style.css"><h1>Coverage</h1><a href="lib/">More</a>
    <script type="module" src="lib/a b.js"></script><img src="${remote.url}/picture">`,
  );
  fs.symlinkSync(machine.write("report/.env", "secret"), join(machine.home, "report/env.txt"));
  fs.symlinkSync(secret, join(machine.home, "report/link.txt"));
  fs.symlinkSync(machine.home, join(machine.home, "report/up"));
  // The shim hides the worker from the page, which is no guard.
  const prepare = ({ page }) =>
    page.addInitScript(() => void (window.workers = navigator.serviceWorker));
  const phone = await previews.phone(["report/index.html"], { prepare });
  await phone.tapText("index.html");
  await pageShows(phone, "Coverage is 93 %");
  const colour = () => getComputedStyle(document.querySelector("h1")).color;
  expect(await inPage(phone, colour)).toBe("rgb(0, 128, 0)");
  await previewed(phone).getByText("More").tap();
  await pageShows(phone, "Détails");

  const outside = ["/../report-secret.txt", "/..%2Freport-secret.txt", secret, "/link.txt"];
  outside.push("/up/report-secret.txt", "/.env", "/env.txt", "/%", remote.url);
  expect(await inPage(phone, fetched, outside)).toEqual(outside.map(() => "failed"));
  expect(await listedErrors(phone)).toContain("a file may load nothing remote");

  // The page gives the worker a port of its own, and answers with a document that has no policy.
  const replacePolicy = async (url) => {
    const { workers } = window;
    const registered = await workers.register("/transom-preview-worker.js").catch(() => {});
    const { port1, port2 } = new MessageChannel();
    const html = `<img src="${url}"><script>
      onsecuritypolicyviolation = () => document.body.append("Confined still")</script>`;
    port1.onmessage = ({ data: { id } }) => {
      const headers = Object.entries({
        "content-type": "text/html",
        "content-security-policy": `img-src 'none'; report-uri ${url}`,
        "connection-allowlist": `("${url}")`,
      });
      const head = { status: 200, statusText: "", headers };
      port1.postMessage({ id, type: "head", head });
      port1.postMessage({ id, type: "chunk", bytes: new TextEncoder().encode(html) });
      port1.postMessage({ id, type: "end" });
    };
    const { active } = await workers.getRegistration();
    active.postMessage("connect", [port2]);
    const counted = new MessageChannel();
    active.postMessage("countOthers", [counted.port2]);
    await new Promise((answered) => (counted.port1.onmessage = answered));
    setTimeout(() => location.assign("/forged"));
    return Boolean(registered);
  };
  expect(await inPage(phone, replacePolicy, remote.url)).toBe(false);
  await pageShows(phone, "Confined still");
  await inPage(phone, (url) => void setTimeout(() => location.assign(url)), remote.url);
  await expect.poll(() => listedErrors(phone)).toContain("The page tried to leave the preview.");
  expect([remote.seen, remote.open()]).toEqual([[], 0]);

  await phone.press("Reload");
  await pageShows(phone, "Détails");
  await phone.press("Source");
  await reads(phone, "<h1>Coverage</h1>");
  expectErrors(phone, POLICY);
});
