/** Web servers of the machine, shown on a phone. */

import { createHash } from "node:crypto";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { createServer as createVite } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { freePort, useWorld } from "../harness/index.js";
import {
  WITH_WORKER,
  addressLine,
  expectErrors,
  goTo,
  inPage,
  listedErrors,
  pageShows,
  previewed,
  serve,
  usePreviews,
} from "./previewing.js";

// A remote host that fails, without a look-up.
const world = useWorld({ chromiumArgs: ["--host-resolver-rules=MAP api.invalid ~NOTFOUND"] });
const previews = usePreviews(world);

test("a Vite app takes a change without reloading, and outlasts its worker and its server", async () => {
  const { machine } = world;
  const label = (words) =>
    machine.write(
      "shop/label.js",
      `document.querySelector("h1").textContent = "${words}"; import.meta.hot.accept();`,
    );
  machine.write(
    "shop/index.html",
    '<!doctype html><title>Shop</title><h1></h1><input><script type="module" src="/label.js"></script>',
  );
  label("First words");
  const port = await freePort();
  const root = join(machine.home, "shop");
  const startVite = async () =>
    (await createVite({ root, configFile: false, logLevel: "silent", server: { port } })).listen();
  let vite = await startVite();
  onTestFinished(() => vite.close());
  const phone = await previews.phone([`Local: http://localhost:${port}/`]);

  await phone.tapText("localhost");
  await pageShows(phone, "First words");
  await phone.sees("Preview: Shop");
  expect(await inPage(phone, () => [document.compatMode, document.scripts.length])).toEqual([
    "CSS1Compat",
    2,
  ]);
  await previewed(phone).getByRole("textbox").fill("kept");
  await expect.poll(() => vite.ws.clients.size).toBe(1);
  label("Second words");
  await pageShows(phone, "Second words");

  await phone.devtools("ServiceWorker.enable");
  await phone.devtools("ServiceWorker.stopAllWorkers");
  label("Third words");
  await pageShows(phone, "Third words");
  expect(await previewed(phone).getByRole("textbox").inputValue()).toBe("kept");

  machine.write("shop/label.js", 'import "./not-written.js"');
  await expect.poll(() => listedErrors(phone)).toContain('resolve import "./not-written.js"');

  await vite.close();
  label("After a restart");
  vite = await startVite();
  await pageShows(phone, "After a restart");
});

test("a login sets a cookie and redirects, and Back leaves however far the page has gone", async () => {
  const site = await serve(
    {
      "/": '<form method="post" action="/login"><input name="user" value="Zoë"><button>Log in</button></form>',
      async "/login"(request, response) {
        const cookies = [`session=${await text(request)}; HttpOnly; Path=/`, "theme=dark"];
        response.writeHead(303, { "set-cookie": cookies, location: `${site.url}/home` }).end();
      },
      "/home": (request, response) =>
        response.writeHead(200, { "content-type": "text/html", "x-frame-options": "DENY" }).end(
          `<p>${request.headers.cookie}</p><a target="_blank" href="${site.url}/next#end">Next</a>
            <a href="/notes.txt">Notes</a><script src="${site.url}/packed.js"></script>`,
        ),
      "/packed.js": (_, response) =>
        response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("window.ran = 1")),
      "/next": "The next page",
      "/notes.txt": (_, response) => response.setHeader("content-type", "text/plain").end("Plain"),
    },
    "::1",
  );
  const phone = await previews.phone([`${site.url}/`]);
  const address = () => addressLine(phone).inputValue();
  const tapInPage = (name) => previewed(phone).getByText(name, { exact: true }).tap();
  await phone.tapText("localhost");
  await tapInPage("Log in");
  await pageShows(phone, "session=user=Zo%C3%AB; theme=dark");
  expect(site.seen.find(({ url }) => url === "/login").headers).toMatchObject({
    host: `localhost:${site.port}`,
    origin: site.url,
    referer: `${site.url}/`,
  });
  await expect.poll(() => inPage(phone, () => window.ran)).toBe(1);
  const setByScript = () => {
    document.cookie = "session=forged";
    document.cookie = "seen=é";
    return document.cookie;
  };
  expect(await inPage(phone, setByScript)).toBe("theme=dark; seen=é");

  await tapInPage("Next");
  await expect.poll(address).toBe(`localhost:${site.port}/next#end`);
  await phone.press("Previous page");
  await tapInPage("Notes");
  await expect.poll(address).toBe(`localhost:${site.port}/notes.txt`);
  // Plain text has no shim that could bring the worker back.
  await phone.devtools("ServiceWorker.enable");
  await phone.devtools("ServiceWorker.stopAllWorkers");
  await goTo(phone, "/home");
  await pageShows(phone, "session=user=Zo%C3%AB; theme=dark; seen=");

  await expect.poll(() => phone.page.evaluate(() => history.state.reader.pages)).toContain("/home");
  await phone.page.reload();
  await pageShows(phone, "session=user=Zo%C3%AB");
  await tapInPage("Next");
  await pageShows(phone, "The next page");
  await phone.press("Back");
  await phone.page.locator(".reader").waitFor({ state: "detached" });
  await phone.shows("ready");
});

test("streams, uploads and WebSockets work, and a page's errors reach the message box", async () => {
  let events;
  const site = await serve({
    "/": "Ready",
    "/events": (_, response) => {
      events = response.writeHead(200, { "content-type": "text/event-stream" });
      events.write("data: one\n\n");
    },
    "/upload": async (request, response) =>
      response.end(
        createHash("sha256")
          .update(await buffer(request))
          .digest("hex"),
      ),
  });
  new WebSocketServer({ server: site.server }).on("connection", (socket, { headers }) => {
    socket.send(`${headers.origin} ${headers.cookie}`);
    socket.on("message", (data, binary) =>
      `${data}` === "bye" ? socket.close(4001, "done") : socket.send(data, { binary }),
    );
  });
  const phone = await previews.phone([site.url]);
  await phone.tapText("localhost");
  await pageShows(phone, "Ready");

  await inPage(phone, () => {
    window.events = new EventSource("/events");
    window.events.onmessage = ({ data }) => document.body.append(` ${data}`);
  });
  await pageShows(phone, "Ready one");
  events.write("data: two\n\n");
  await pageShows(phone, "Ready one two");
  await inPage(phone, () => window.events.close());
  await expect.poll(site.open).toBe(0);

  const upload = async () => {
    const body = Uint8Array.from({ length: 1_500_000 }, (_, index) => index % 251);
    return (await fetch("/upload", { method: "PUT", body })).text();
  };
  const sent = Uint8Array.from({ length: 1_500_000 }, (_, index) => index % 251);
  expect(await inPage(phone, upload)).toBe(createHash("sha256").update(sent).digest("hex"));

  const converse = (port) =>
    new Promise((resolve) => {
      document.cookie = "who=me";
      const socket = new WebSocket(`ws://localhost:${port}/chat`, "talk");
      const heard = [];
      socket.onopen = () => ["héllo", new Uint8Array(700_000), "bye"].map((it) => socket.send(it));
      socket.onmessage = ({ data }) => heard.push(data.size ?? data);
      socket.onclose = ({ code, reason }) => resolve([...heard, socket.protocol, code, reason]);
    });
  expect(await inPage(phone, converse, site.port)).toEqual([
    ...[`${site.url} who=me`, "héllo", 700_000],
    ...["talk", 4001, "done"],
  ]);

  await inPage(phone, async () => {
    for (let i = 0; i < 2; i++) console.error("<b>%s</b>\x1b[201~\r", "bold", { a: 1 });
    await fetch("/gone");
    document.head.append(Object.assign(document.createElement("script"), { text: "missing()" }));
  });
  const remote = "https://api.invalid/orders";
  const askRemote = async (url) => {
    await fetch(`${url}?fetch`).catch(() => {});
    const request = new XMLHttpRequest();
    request.open("GET", `${url}?xhr`);
    request.send();
  };
  await inPage(phone, askRemote, remote);
  await phone.press("Errors: 5");
  await phone.press("Add to message");
  await phone.page.locator(".reader").waitFor({ state: "detached" });
  const message = await phone.page.getByRole("textbox", { name: "Message" }).inputValue();
  for (const way of ["fetch", "xhr"]) expect(message).toContain(`- ${remote}?${way} failed`);
  expect(message).toContain(
    [
      `The browser reports these errors at ${site.url}/:`,
      '- (2 times) <b>bold</b>[201~ {"a":1}',
      `- GET ${site.url}/gone failed: 404 Not Found`,
      "- Uncaught ReferenceError: missing is not defined",
    ].join("\n"),
  );
  expectErrors(phone, /missing is not defined/);
});

test("the session's menu lists its port, and an address in a document opens too", async () => {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  world.machine.write("plan.md", `See [the page](${url}/linked) or \`${url}/quoted\`.`);
  world.machine.write(
    "server.cjs",
    `require("http").createServer((request, response) => response.end("At " + request.url))
      .listen(${port}, "127.0.0.1", () => console.log("listening"));`,
  );
  const phone = await previews.phone(["plan.md"], { script: `${process.execPath} server.cjs` });
  await phone.shows("listening");
  await phone.press("Session menu");
  await phone.page.getByRole("button", { name: `Preview port ${port}` }).tap();
  await pageShows(phone, "At /");
  await phone.press("Back");

  await phone.tapText("plan.md");
  await phone.press("the page");
  await pageShows(phone, "At /linked");
  await phone.press("Back");
  await phone.page.getByText("/quoted").tap();
  await pageShows(phone, "At /quoted");
});

test("the built-in relay has a preview origin, and a revocation ends a preview's connections", async () => {
  const site = await serve({ "/": '<script>fetch("/hang")</script>Built in', "/hang": () => {} });
  const machine = await world.anotherMachine({ joined: false });
  const phone = await (await world.device(WITH_WORKER)).pair(machine);
  const id = await machine.run(`echo ${site.url}; exec cat`);
  await phone.page.goto(new URL(`/#/m/${machine.id}/s/${id}`, phone.page.url()).href);
  await phone.tapText("localhost");
  await pageShows(phone, "Built in");
  await expect.poll(() => site.seen.at(-1).url).toBe("/hang");
  const [device] = await machine.json("devices");
  await machine.transom("revoke", device.id);
  await expect.poll(site.open).toBe(0);
});
