/** Servers, machines and hosts that misbehave under a preview. */

import * as fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { freePort, useWorld } from "../harness/index.js";
import { forgetCapability, reads } from "../reader/reading.js";
import {
  WITH_WORKER,
  goTo,
  inPage,
  listedErrors,
  pageShows,
  previewed,
  serve,
  usePreviews,
} from "./previewing.js";

const world = useWorld({ previews: true });
const previews = usePreviews(world);

test("a server that is down, hangs or talks nonsense gets a clear page or a stated limit", async () => {
  const site = await serve({
    "/": "Up",
    "/hang": () => {},
    "/nonsense": ({ socket }) => socket.end("SSH-2.0\r\n"),
    "/cut": ({ socket }) => socket.end("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf"),
    "/away": (_, response) => response.writeHead(302, { location: "https://away.invalid/" }).end(),
  });
  await site.stop();
  const phone = await previews.phone([site.url]);
  await phone.tapText("localhost");
  await pageShows(phone, `Nothing listens on port ${site.port}`);
  await site.start();
  await previewed(phone).getByText("Try again").tap();
  await pageShows(phone, "Up");
  expect(await listedErrors(phone)).toBe("");

  const cut = () => fetch("/cut").then((response) => response.text());
  await expect(inPage(phone, cut)).rejects.toThrow();
  await inPage(
    phone,
    (port) => {
      for (let i = 0; i < 200; i++) fetch(`/hang?${i}`).catch(() => {});
      for (let i = 0; i < 33; i++) new WebSocket(`ws://localhost:${port}/hang`);
    },
    site.port,
  );
  await expect.poll(site.open).toBe(64 + 32);
  expect(await listedErrors(phone)).toMatch(/before its answer was complete[^]*may have 32 open/);

  await goTo(phone, "/nonsense");
  await pageShows(phone, "does not answer in plain HTTP");
  await expect.poll(site.open).toBe(0);
  await goTo(phone, "/hang");
  await expect.poll(site.open).toBe(1);
  await goTo(phone, "/away");
  await pageShows(phone, "redirects to https://away.invalid");
  await expect.poll(site.open).toBe(0);
  await previewed(phone).getByText("Go on").tap();
  await phone.sees("The page leads to away.invalid.");
});

test("a form is sent once, through a reload, a step back and a failure", async () => {
  const site = await serve({
    "/": '<form method="post"><button formaction="/order">Order</button><button formaction="/drop">Drop</button>',
    "/order": ({ method }, response) =>
      response.setHeader("content-type", "text/html").end(`Got ${method} <a href="/">Home</a>`),
    "/drop": ({ socket }) => socket.destroy(),
  });
  const phone = await previews.phone([site.url]);
  const tapInPage = (name) => previewed(phone).getByText(name, { exact: true }).tap();
  await phone.tapText("localhost");
  await tapInPage("Order");
  await pageShows(phone, "Got POST");
  await phone.press("Reload");
  await pageShows(phone, "Got GET");
  await tapInPage("Home");
  await tapInPage("Order");
  await tapInPage("Home");
  await tapInPage("Drop");
  await pageShows(phone, "Check whether the form arrived");
  await tapInPage("Back to the form");
  await pageShows(phone, "Order");
  await phone.press("Previous page");
  await pageShows(phone, "Got GET");
  const posted = site.seen.filter(({ method }) => method === "POST").map(({ url }) => url);
  expect(posted).toEqual(["/order", "/order", "/drop"]);
});

test("a relay's own preview origin works, and isn't blamed when the relay is down", async () => {
  const { machine, relay } = world;
  const site = await serve({ "/": "Through the relay" });
  const phone = await world.device(WITH_WORKER);
  // The app's own worker would spend the test's time on filling its cache.
  await phone.page.addInitScript(() => {
    if (self === top) Reflect.deleteProperty(Navigator.prototype, "serviceWorker");
  });
  await phone.pair(machine);
  await phone.open(machine, await machine.run(`echo ${site.url}; exec cat`), "localhost");
  await phone.tapText("localhost");
  await pageShows(phone, "Through the relay");
  await phone.press("Back");

  await relay.stop();
  onTestFinished(() => relay.start().then(machine.connected));
  await phone.tapText("localhost");
  await phone.sees("which serves this app, can't be reached");
});

test("a preview waits for its machine, and says when that has turned it off or is too old", async () => {
  const { machine } = world;
  const site = await serve({ "/": "Up", "/later": "Back again" });
  const phone = await previews.phone([site.url]);
  await phone.tapText("localhost");
  await pageShows(phone, "Up");
  await machine.transom("down");
  await phone.page.locator(".reader .banner").waitFor();
  await goTo(phone, "/later");
  await phone.page.getByRole("progressbar", { name: "Loading" }).waitFor();
  await machine.up();
  await pageShows(phone, "Back again");

  await machine.transom("config", "set", "forwarding", "false");
  onTestFinished(() => machine.transom("config", "set", "forwarding", "true"));
  await phone.press("Reload");
  await pageShows(phone, "Previews are off");

  await forgetCapability("forward")(phone);
  await phone.page.reload();
  await phone.sees("to see its web servers here");
});

test("a host without a fit preview origin says what to do, and an HTML file shows its source", async () => {
  const settings = join(previews.app.directory, "preview.json");
  const bootstrapSettings = join(previews.preview.directory, "transom-preview.json");
  for (const path of [settings, bootstrapSettings]) {
    const before = fs.readFileSync(path);
    onTestFinished(() => fs.writeFileSync(path, before));
  }
  world.machine.write("page.html", "<h1>Source</h1>");
  const phone = await previews.phone([`http://localhost:${await freePort()}`, "page.html"]);
  fs.rmSync(settings);
  await phone.tapText("page.html");
  await reads(phone, "<h1>Source</h1>");
  await phone.press("Back");
  await phone.tapText("localhost");
  await phone.sees("with --preview-dir and --preview-url");

  fs.writeFileSync(settings, JSON.stringify({ origin: previews.app.url }));
  await phone.press("Try again");
  await phone.sees("can't share this app's address");

  fs.writeFileSync(settings, JSON.stringify({ origin: previews.origin }));
  fs.writeFileSync(bootstrapSettings, JSON.stringify({ app: "https://another.invalid" }));
  await phone.press("Try again");
  await phone.sees("shows previews only for https://another.invalid");

  await previews.preview.stop();
  onTestFinished(() => previews.preview.start());
  await phone.press("Try again");
  await phone.sees(`${previews.origin}, where previews run, does not answer.`);
});
