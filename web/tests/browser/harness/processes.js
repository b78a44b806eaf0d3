/** Real relays and daemons, each in a directory of its own. */

import { execFile, spawn } from "node:child_process";
import { X509Certificate, createHash, randomBytes, randomInt, randomUUID } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { startGate } from "./gate.js";

const run = promisify(execFile);
/** The folder with today's two programs. A relay or a machine can be given another as `binaries`. */
export const BINARIES = resolve(
  process.env.TRANSOM_BIN ?? join(import.meta.dirname, "../../../../target/debug"),
);
export const TRANSOM = join(BINARIES, "transom");
/** Stand-ins for the programs that keep a computer awake. */
const INHIBITORS = join(import.meta.dirname, "../../../../daemon/tests/inhibitors");

/** Polls until `check` gives something truthy, and returns that. */
export async function until(check, what = String(check), timeout = 30_000) {
  for (const deadline = Date.now() + timeout; Date.now() < deadline; await delay(40)) {
    const result = await check();
    if (result) return result;
  }
  throw new Error(`Timed out waiting for ${what}`);
}

export const scratch = () => fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "transom-")));

/**
 * Free for TCP and UDP. It is below the ports that the kernel could meanwhile give to anyone, and
 * apart from those of the test file that runs beside this one.
 */
export function freePort() {
  const lowest = 20_000 + (Number(process.env.VITEST_POOL_ID ?? 0) % 2) * 6000;
  return until(async () => {
    const port = lowest + randomInt(6000);
    const tcp = createServer().listen(port, "127.0.0.1");
    const udp = createSocket("udp4").bind(port, "127.0.0.1");
    const bound = await Promise.allSettled([tcp, udp].map((socket) => once(socket, "listening")));
    await Promise.all([tcp, udp].map((socket) => new Promise((closed) => socket.close(closed))));
    return bound.every(({ status }) => status === "fulfilled") && port;
  }, "a free port");
}

/**
 * A relay with TLS. With `gated`, browsers reach it through `relay.gate`, which can misbehave. With
 * `previews`, it has a preview origin on `relay.previewPort`.
 */
export async function startRelay(options = {}) {
  const { gated = false, previews = false, host = "127.0.0.1", binaries = BINARIES } = options;
  const program = join(binaries, "transom-relay");
  const directory = scratch();
  const [cert, key] = [join(directory, "cert.pem"), join(directory, "key.pem")];
  await run("openssl", [
    ..."req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1".split(" "),
    ...["-subj", "/CN=relay", "-keyout", key, "-out", cert],
    ...[
      "-addext",
      `subjectAltName=IP:${host},IP:127.0.0.1`,
      "-addext",
      "basicConstraints=critical,CA:FALSE",
    ],
  ]);
  const { publicKey } = new X509Certificate(fs.readFileSync(cert));
  const spki = publicKey.export({ type: "spki", format: "der" });

  const port = await freePort();
  const gate = gated ? await startGate(host, port) : undefined;
  const url = `https://${host}:${gate?.port ?? port}`;
  const env = { ...process.env, TRANSOM_RELAY_SECRET: randomBytes(16).toString("hex") };
  const invite = await run(program, ["invite", "--url", url, "--quic-port", `${port}`], { env });
  let child;

  const relay = {
    url,
    cert,
    key,
    gate,
    previewPort: previews ? await freePort() : undefined,
    keyHash: createHash("sha256").update(spki).digest("base64"),
    joinLink: invite.stdout.trim(),
    async start() {
      const flags = ["--url", url, "--listen", `${host}:${port}`, "--cert", cert, "--key", key];
      if (relay.previewPort) flags.push("--preview-port", `${relay.previewPort}`);
      child = spawn(program, ["serve", ...flags], { env, stdio: ["ignore", "ignore", "pipe"] });
      let log = "";
      child.stderr.on("data", (text) => (log += text));
      await until(() => log.includes("listening") || child.exitCode !== null, "the relay");
      if (child.exitCode !== null) throw new Error(`The relay did not start: ${log}`);
    },
    async stop() {
      if (child.exitCode === null && child.kill()) await once(child, "exit");
    },
    async dispose() {
      gate?.close();
      await relay.stop();
      fs.rmSync(directory, { recursive: true });
    },
  };
  await relay.start();
  return relay;
}

/** A daemon that has joined `relay`, or runs its own, with an empty home and a shell whose prompt is `$ `. */
export async function startMachine(relay, options) {
  const machine = prepareMachine(relay, options);
  if (relay) await machine.transom("join", relay.joinLink);
  else await machine.transom("up", "--port", `${await freePort()}`);
  await machine.up();
  machine.id = (await machine.json("status")).machineId;
  return machine;
}

/** A computer that trusts the certificate of `relay`, and on which nothing has run yet. */
export function prepareMachine(relay, { env: more = {}, binaries = BINARIES } = {}) {
  const program = join(binaries, "transom");
  const directory = scratch();
  const home = join(directory, "home");
  const env = {
    PATH: process.env.PATH,
    LANG: "C.UTF-8",
    SHELL: "/bin/bash",
    HOME: home,
    TRANSOM_HOME: join(directory, "state"),
    TRANSOM_TRANSPORT: "quic",
    SSL_CERT_FILE: relay?.cert,
    ...more,
  };
  env.PATH = `${INHIBITORS}:${env.PATH}`;
  const transom = async (...args) => (await run(program, args, { env, cwd: home })).stdout.trim();
  const json = async (...args) => JSON.parse(await transom(...args, "--json"));

  const machine = {
    home,
    env,
    transom,
    json,
    /** Writes a file under home, and returns its whole path. */
    write(path, content) {
      fs.mkdirSync(dirname(join(home, path)), { recursive: true });
      fs.writeFileSync(join(home, path), content);
      return join(home, path);
    },
    /** A file under home as text, or "" while it does not exist. */
    read: (path) =>
      fs.existsSync(join(home, path)) ? fs.readFileSync(join(home, path), "utf8") : "",
    /** Starts a bash script as a session, and returns the session's id. */
    run: (script, name) =>
      transom("run", "-d", ...(name ? ["--name", name] : []), "--", "bash", "-c", script),
    pairingLink: async () => (await json("pair")).url,
    /**
     * `transom wire`, after `flags` such as `-m NAME`. `send` takes a message, `received` collects
     * what comes back, `onMessage` gives it to a listener at once, and `ask` sends a request and
     * returns its answer.
     */
    wire(...flags) {
      const child = spawn(program, [...flags, "wire"], { env, stdio: ["pipe", "pipe", "inherit"] });
      const received = [];
      const lines = createInterface(child.stdout);
      const onMessage = (listener) => lines.on("line", (line) => listener(JSON.parse(line)));
      onMessage((message) => received.push(message));
      const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
      const ask = (message) => {
        const reqId = randomUUID();
        send({ ...message, reqId });
        return until(() => received.find((answer) => answer.reqId === reqId), message.type);
      };
      return { received, onMessage, send, ask, close: () => child.kill() };
    },
    async up() {
      await transom("up");
      await machine.connected();
    },
    connected: () =>
      until(async () => (await json("status")).uplinks.some(({ state }) => state === "connected")),
    async killSessions() {
      // A session may end, or be closed by the page, between the listing and the kill.
      await Promise.allSettled((await json("ls")).map(({ id }) => transom("kill", id)));
    },
    async dispose() {
      await transom("up");
      await machine.killSessions();
      await transom("down");
      fs.rmSync(directory, { recursive: true, maxRetries: 5 });
    },
  };
  machine.write(".bash_profile", "PS1='$ '\n");
  return machine;
}
