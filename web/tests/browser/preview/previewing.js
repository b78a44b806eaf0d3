/** What the preview's tests share: an app with a preview origin, servers to show, and a phone. */

import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { PHONE, freePort, staticLink } from "../harness/index.js";
import { startPreviewHosts } from "../harness/preview-hosts.js";

export const WITH_WORKER = { ...PHONE, serviceWorkers: "allow" };

/** Call once at the top of a test file, after `useWorld`. */
export function usePreviews(world) {
  const previews = {
    /** A paired phone that shows a session which has printed `lines`, and then runs `script`. */
    async phone(lines, { script = "exec cat", options = WITH_WORKER, prepare } = {}) {
      const { machine, relay } = world;
      const phone = await world.deviceOn(previews.app, options);
      await prepare?.(phone);
      machine.write(".printed", `${lines.join("\n\n")}\n\nready\n`);
      const pairingLink = async () =>
        staticLink(previews.app, relay.url, await machine.pairingLink());
      const [id] = await Promise.all([
        machine.run(`cat .printed; ${script}`),
        phone.pair({ pairingLink }),
      ]);
      await phone.open(machine, id, "ready");
      return phone;
    },
  };
  beforeAll(async () => void Object.assign(previews, await startPreviewHosts(world.relay)));
  afterAll(() => previews.dispose());
  return previews;
}

/**
 * A web server for one test. `routes` has a page's HTML, or a handler, for each path. `seen` collects
 * the requests, and `open` counts the connections.
 */
export async function serve(routes, host = "127.0.0.1") {
  const server = createServer((request, response) => {
    site.seen.push(request);
    const route = routes[request.url.split("?")[0]];
    if (typeof route === "function") return route(request, response);
    response.writeHead(route ? 200 : 404, { "content-type": "text/html; charset=utf-8" });
    response.end(`<!doctype html>${route ?? "Missing"}`);
  });
  const sockets = new Set();
  server.on("connection", (socket) => {
    sockets.add(socket);
    socket.on("close", () => sockets.delete(socket));
  });
  const port = await freePort();
  const site = {
    server,
    port,
    url: `http://localhost:${port}`,
    seen: [],
    open: () => sockets.size,
    start: () => once(server.listen(port, host), "listening"),
    stop() {
      for (const socket of sockets) socket.destroy();
      return new Promise((closed) => server.close(closed));
    },
  };
  await site.start();
  onTestFinished(() => site.stop());
  return site;
}

const FRAME = ".reader-page:not([inert]) iframe[title=Preview]";

/** For locators within the previewed page. */
export const previewed = ({ page }) => page.frameLocator(FRAME);

/** Waits for text in the previewed page. */
export const pageShows = (device, text) => previewed(device).getByText(text).first().waitFor();

/** Runs a function in the previewed page, as one of its scripts. */
export async function inPage({ page }, run, argument) {
  const frame = await (await page.locator(FRAME).elementHandle()).contentFrame();
  return frame.evaluate(run, argument);
}

export const addressLine = ({ page }) => page.getByRole("textbox", { name: "Address" });

/** Types into the address line. */
export async function goTo(device, address) {
  await addressLine(device).fill(address);
  await addressLine(device).press("Enter");
}

/** Opens the list of errors, and gives its items. */
export async function listedErrors({ page }) {
  await page.getByRole("button", { name: /^Errors/ }).click();
  const sheet = page.getByRole("dialog", { name: "Errors" });
  await sheet.waitFor();
  const items = await sheet.getByRole("listitem").allTextContents();
  await sheet.getByRole("button", { name: "Dismiss" }).click();
  return items.join("\n");
}

/** For a test whose page is meant to throw, or to run into its policy. */
export function expectErrors(device, pattern) {
  device.errors = device.errors.filter((error) => !pattern.test(error));
}
