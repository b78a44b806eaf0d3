// The servers of the reader's benchmark, all on loopback.

import { once } from "node:events";
import { createReadStream } from "node:fs";
import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { basename, join } from "node:path";

/** An HTTP proxy to ports on loopback that holds every byte for `ms`, in each direction. */
export function startDelay(ms) {
  const forward = (from, to) => {
    from.on("data", (bytes) => setTimeout(() => to.write(bytes), ms));
    from.on("error", () => {}).on("close", () => setTimeout(() => to.end(), ms));
  };
  const server = createTcpServer({ noDelay: true }, (browser) => {
    browser.on("error", () => {});
    browser.once("data", (head) => {
      const [, method, port] = /^(\w+) (?:http:\/\/)?127\.0\.0\.1:(\d+)/.exec(head) ?? [];
      if (!port) return browser.destroy();
      const target = connect({ port: Number(port), host: "127.0.0.1", noDelay: true });
      if (method === "CONNECT") browser.write("HTTP/1.1 200 OK\r\n\r\n");
      else setTimeout(() => target.write(head), ms);
      forward(browser, target);
      forward(target, browser);
    });
  });
  return listen(server);
}

/** Serves the files of one directory as plain text. */
export function startPlainServer(directory) {
  const server = createServer((request, response) => {
    response.setHeader("Content-Type", "text/plain; charset=utf-8");
    response.setHeader("Cache-Control", "no-store");
    createReadStream(join(directory, basename(request.url)))
      .on("error", () => response.writeHead(404).end())
      .pipe(response);
  });
  return listen(server);
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}
