/** Real file servers on loopback, with an exported app in one of their directories. */

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { freePort, scratch, until } from "./processes.js";
import { exportApp } from "./static-host.js";

const PATH = "/apps/transom/";
/** Debian keeps nginx off an ordinary user's `PATH`. */
const env = { ...process.env, PATH: `${process.env.PATH}:/usr/sbin` };

/** The arguments with which each program serves `root`. It may write into `work`. */
const SERVERS = {
  python3: ({ root, port }) => ["-m", "http.server", "-b", "127.0.0.1", "-d", root, `${port}`],
  caddy: ({ root, port }) => ["file-server", "--listen", `127.0.0.1:${port}`, "--root", root],
  nginx({ root, port, work }) {
    const build = spawnSync("nginx", ["-V"], { env, encoding: "utf8" }).stderr;
    const types = join(dirname(/--conf-path=(\S+)/.exec(build)[1]), "mime.types");
    const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
    // Debian's defaults, apart from where it listens and writes.
    const configuration = `
      daemon off; master_process off; pid nginx.pid;
      events {}
      http {
        include ${types}; default_type application/octet-stream; sendfile on; gzip on;
        access_log off; ${temporary.map((name) => `${name}_temp_path ${name};`).join(" ")}
        server { listen 127.0.0.1:${port}; root ${root}; }
      }`;
    fs.writeFileSync(join(work, "nginx.conf"), configuration);
    return ["-p", work, "-c", "nginx.conf", "-e", "stderr"];
  },
};

/** Whether a test that needs `program` is skipped. In CI it runs, and fails. */
export const lacks = (program) =>
  process.env.CI !== "true" && Boolean(spawnSync(program, ["-V"], { env }).error);

/** Serves the app at `url`, which is `http://localhost:PORT/apps/transom/`, by one of `SERVERS`. */
export async function startFileServer(program) {
  const [work, port] = [scratch(), await freePort()];
  const root = join(work, "site");
  exportApp(join(root, PATH));
  const child = spawn(program, SERVERS[program]({ root, port, work }), {
    // Caddy keeps state in these.
    env: { ...env, XDG_CONFIG_HOME: work, XDG_DATA_HOME: work },
    stdio: "ignore",
  });
  const exited = once(child, "exit");
  const server = {
    url: `http://localhost:${port}${PATH}`,
    stop: () => (child.kill(), exited),
    dispose: () => server.stop().finally(() => fs.rmSync(work, { recursive: true })),
  };
  const answers = () => fetch(`http://127.0.0.1:${port}`, { method: "HEAD" }).catch(() => {});
  await until(answers, program).catch((error) =>
    server.dispose().then(() => Promise.reject(error)),
  );
  return server;
}
