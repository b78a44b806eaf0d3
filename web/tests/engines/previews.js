/** Previews of a server and of an HTML file. Each page tests itself, and shows how that went. */

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { WebSocketServer } from "ws";
import { ROWS } from "../browser/harness/phone.js";
import { startPreviewHosts } from "../browser/harness/preview-hosts.js";
import { staticLink } from "../browser/harness/static-host.js";

/** `actions` are those of run.js. */
export async function showPreviews(browser, actions, { relay, machine }) {
  const { shows, press, click, clickText, fits } = actions;
  const [hosts, server] = await Promise.all([startPreviewHosts(relay), startServer()]);
  try {
    const url = `http://localhost:${server.address().port}`;
    machine.write("report/lib.js", "export default 'loaded'");
    machine.write("report/index.html", pageRunning(testFile, url));
    const id = await machine.run(`echo ${url}; echo report/index.html; exec cat`);
    await browser.visit(staticLink(hosts.app, relay.url, await machine.pairingLink()));
    await press("Pair");
    await shows("button", "New session");
    await browser.visit(`${hosts.app.url}#/m/${machine.id}/s/${id}`);
    await shows(ROWS, "report/index.html");

    await clickText(url);
    await shows("h2", "Preview: user=ada, loaded, event, echo, 300000, a file");
    await fits("preview");
    await press("Back");
    await shows(ROWS, "report/index.html");
    await clickText("report/index.html");
    await shows(".toolbar-fact", "#loaded,blocked,0");
    await click("//button[starts-with(@aria-label, 'Errors')]");
    await shows("li", "a file may load nothing remote");
    await fits("preview-errors");
  } finally {
    server.close().closeAllConnections();
    await hosts.dispose();
  }
}

const pageRunning = (run, ...args) =>
  `<!doctype html><h1>A page</h1><script>(${run})(...${JSON.stringify(args)}).catch((error) => document.body.append(error))</script>`;

async function startServer() {
  const server = createServer(async (request, response) => {
    const send = (type, body) => response.writeHead(200, { "content-type": type }).write(body);
    const body = await text(request);
    if (request.url === "/events") return send("text/event-stream", "data: event\n\n");
    if (request.url === "/login")
      response.writeHead(303, { "set-cookie": body, location: "/home" });
    else if (request.url === "/home") send("text/html", pageRunning(testServer, request.headers));
    else if (request.url === "/lib.js") send("text/javascript", "export default 'loaded'");
    else if (request.url === "/echo") send("text/plain", body);
    else send("text/html", pageRunning(logIn));
    response.end();
  });
  new WebSocketServer({ server }).on("connection", (socket) => socket.send("echo"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

// The functions below run in a previewed page.

async function logIn() {
  document.body.innerHTML = '<form method="post" action="/login"><input name="user" value="ada">';
  await new Promise((loaded) => addEventListener("load", () => setTimeout(loaded)));
  document.forms[0].submit();
}

async function testServer({ cookie, host }) {
  localStorage.left = "behind";
  const first = (source) => new Promise((got) => (source.onmessage = ({ data }) => got(data)));
  const echo = async (body) =>
    (await fetch(`http://${host}/echo`, { method: "POST", body })).text();
  const form = new FormData();
  form.append("upload", new File(["a file"], "a.txt"));
  document.title = [
    cookie,
    (await import(`http://${host}/lib.js`)).default,
    await first(new EventSource("/events")),
    await first(new WebSocket(`ws://${location.host}/`)),
    (await echo("x".repeat(300_000))).length,
    /a file/.exec(await echo(form)),
  ].join(", ");
}

async function testFile(remote) {
  const fetched = await fetch(remote, { mode: "no-cors" }).catch(() => "blocked");
  location.hash = [(await import("./lib.js")).default, fetched, localStorage.length];
}
