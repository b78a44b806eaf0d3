/**
 * A relay that has been broken into. It stands on loopback in front of a real one, records what
 * passes, and tampers with it when told to. Every other request gets a script, which only sets
 * `window.hostileMarker` and calls back.
 */

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:https";
import { buffer } from "node:stream/consumers";
import { WebSocket, WebSocketServer } from "ws";
import { freePort } from "./processes.js";

/**
 * Starts the stand-in. A test sets these. All but `onHandshake` are used once and then cleared:
 *
 * - `onPairing(body, forward)` gives the answer, as `{ status, headers, body }` or a part of that;
 * - `onUp(frame, socket)`, `onDown` and `onHandshake` give the frames to pass on in place of one.
 *   `onUp` waits for a frame that is large enough to hold a message.
 */
export async function startHostileRelay(relay) {
  const tls = { cert: readFileSync(relay.cert), key: readFileSync(relay.key) };
  const server = createServer(tls, (incoming, response) => {
    answer(incoming).then(
      ({ status = 200, headers, body = standIn.page }) =>
        response.writeHead(status, { ...hostileHeaders(incoming.url), ...headers }).end(body),
      // The answer must begin, or the browser would send the request again by itself.
      () =>
        response
          .writeHead(200, { ...hostileHeaders(""), "content-length": 100 })
          .write("<html>", () => response.destroy()),
    );
  });
  const sockets = new WebSocketServer({ server });
  sockets.on("connection", carry);
  // The app also tries WebTransport, so nobody else may have the UDP port of this number.
  await once(server.listen(await freePort(), "127.0.0.1"), "listening");

  const url = `https://127.0.0.1:${server.address().port}`;
  const script = `window.hostileMarker = true; fetch("${url}/called-back");`;
  const standIn = {
    url,
    page: `<img src=x onerror='${script}'><script>${script}</script><script src="${url}/hostile.js"></script>`,
    /** Short enough to be the reason of a WebSocket's close. */
    markup: "<img src=x onerror='window.hostileMarker = true'>",
    /** The path of every HTTP request. */
    requested: [],
    /** Each pairing's `path`, `body` and real `answer`. */
    pairings: [],
    /** Each channel's `path`, and its frames: `up` to the daemon and `down` from it. */
    channels: [],
    post,
    replay,
    cutChannels: () => sockets.clients.forEach((socket) => socket.close(4000, standIn.markup)),
    close() {
      for (const socket of sockets.clients) socket.terminate();
      server.close().closeAllConnections();
    },
  };
  return standIn;

  function take(name) {
    const hook = standIn[name];
    standIn[name] = undefined;
    return hook;
  }

  function hostileHeaders(path) {
    return {
      "content-type": path.endsWith(".js") ? "text/javascript" : "text/html",
      "access-control-allow-origin": "*",
      "access-control-expose-headers": "*",
      "service-worker-allowed": "/",
      "clear-site-data": '"storage"',
      link: `<${url}/hostile.js>; rel=modulepreload, <${url}/hostile.js>; rel=preload; as=script`,
      ...(path !== "/hostile.html" && { refresh: `0; url=${url}/hostile.html` }),
    };
  }

  async function answer(incoming) {
    const { url: path, method } = incoming;
    standIn.requested.push(path);
    if (path.endsWith(".js")) return { body: script };
    if (method !== "POST" || !path.startsWith("/api/pair/")) return {};
    const recorded = { path, body: await buffer(incoming) };
    standIn.pairings.push(recorded);
    const forward = async (body) => (recorded.answer = await post(path, body));
    const honest = async (body) => ({ body: await forward(body) });
    return (take("onPairing") ?? honest)(recorded.body, forward);
  }

  /** Sends a pairing body to the real relay, and gives the daemon's answer. */
  async function post(path, body) {
    const outgoing = request(relay.url + path, { method: "POST", ca: tls.cert }).end(body);
    const [response] = await once(outgoing, "response");
    if (response.statusCode !== 200) throw new Error(`The relay said ${response.statusCode}.`);
    return buffer(response);
  }

  function dial(path) {
    return new WebSocket(relay.url + path, { ca: tls.cert }).on("error", () => {});
  }

  function carry(device, { url: path, headers }) {
    const [daemon, up, down] = [dial(path), [], []];
    const opened = new Promise((resolve) => daemon.once("open", resolve));
    standIn.channels.push({ path, up, down });
    const fromDevice = (frame) => {
      up.push(frame);
      const hook = up.length > 1 && frame.length > 100 && take("onUp");
      for (const sent of hook ? hook(frame, device) : [frame]) opened.then(() => daemon.send(sent));
    };
    const first = /first\.([\w-]+)/.exec(headers["sec-websocket-protocol"])?.[1];
    if (first) fromDevice(Buffer.from(first, "base64url"));
    // An empty message is a nudge.
    device.on("message", (message) => message.length > 0 && fromDevice(message));
    daemon.on("message", (frame) => {
      down.push(frame);
      const hook = down.length === 1 ? standIn.onHandshake : take("onDown");
      for (const sent of hook ? hook(frame, device) : [frame]) device.send(sent);
    });
    device.on("error", () => {}).on("close", () => daemon.terminate());
    daemon.on("close", () => device.close(4000, standIn.markup));
  }

  /** Sends a recorded channel's frames on a new one, and gives all that came back until its end. */
  async function replay({ path, up }) {
    const [daemon, received] = [dial(path), []];
    daemon.on("message", (frame) => received.push(frame));
    await once(daemon, "open");
    for (const frame of up) daemon.send(frame);
    await once(daemon, "close");
    return received;
  }
}
