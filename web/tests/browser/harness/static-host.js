/** A plain file host on loopback, with an exported app in one of its directories. */

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import { basename, extname, join } from "node:path";
import { TRANSOM, freePort, scratch } from "./processes.js";

/** What an old nginx knows. It has no `.mjs`, `.wasm` or `.webmanifest`. */
const TYPES = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "application/javascript",
  ".txt": "text/plain",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

/** Writes the app into `directory`: the one in TRANSOM_WEB_DIST if that is set. */
export function exportApp(directory) {
  const dist = process.env.TRANSOM_WEB_DIST;
  if (!dist) return void execFileSync(TRANSOM, ["export-app", directory]);
  const filter = (path) => !basename(path).startsWith("transom-preview");
  fs.cpSync(dist, directory, { recursive: true, filter });
  const page = join(directory, "index.html");
  const tag = (host) => `<meta name="served-by" content="${host}" />`;
  fs.writeFileSync(page, fs.readFileSync(page, "utf8").replace(tag("relay"), tag("static")));
}

/** Turns a link of version 1 into one that leads to `host`, and names the relay at `relayUrl`. */
export function staticLink(host, relayUrl, link) {
  const fields = Buffer.from(link.split("#1.")[1], "base64url");
  const part = Buffer.concat([Buffer.of(relayUrl.length), Buffer.from(relayUrl), fields]);
  const check = createHash("sha256").update(part).digest().subarray(0, 4);
  return `${host.url}#2.${Buffer.concat([part, check]).toString("base64url")}`;
}

/**
 * Serves the app at `url`, which is `http://localhost:PORT/apps/transom/`, from `directory`. It
 * sends no header but a file's type. With `tls`, a `cert` and a `key`, it speaks HTTPS.
 *
 * A test can make it act like other hosts by setting:
 *
 * - `headers`, which are added to every answer;
 * - `redirectsIndex`, to redirect `index.html` to its directory;
 * - `fallsBack`, to answer an unknown path with the app's page.
 */
export async function startStaticHost({ path = "/apps/transom/", tls } = {}) {
  const root = scratch();
  const directory = join(root, path);
  exportApp(directory);

  const server = (tls ? https : http).createServer({ ...tls }, (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    host.requested.push(pathname);
    if (host.redirectsIndex && pathname.endsWith("/index.html")) {
      return response.writeHead(308, { location: "./" }).end();
    }
    let file = join(root, pathname, pathname.endsWith("/") ? "index.html" : "");
    const found = fs.statSync(file, { throwIfNoEntry: false });
    if (found?.isDirectory()) return response.writeHead(301, { location: `${pathname}/` }).end();
    if (!found && !host.fallsBack) {
      const headers = { "content-type": "text/html", ...host.headers };
      return response.writeHead(404, headers).end("<h1>Not found</h1>");
    }
    if (!found) file = join(directory, "index.html");
    const type = TYPES[extname(file)] ?? "application/octet-stream";
    response.writeHead(200, { "content-type": type, ...host.headers }).end(fs.readFileSync(file));
  });

  const port = await freePort();
  const host = {
    url: `${tls ? "https" : "http"}://localhost:${port}${path}`,
    directory,
    /** The path of every request so far. */
    requested: [],
    headers: {},
    redirectsIndex: false,
    fallsBack: false,
    start: () => once(server.listen(port, "127.0.0.1"), "listening"),
    stop: () => new Promise((closed) => server.close(closed).closeAllConnections()),
    async dispose() {
      await host.stop();
      fs.rmSync(root, { recursive: true });
    },
  };
  await host.start();
  return host;
}
