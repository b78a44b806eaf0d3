/**
 * Today's programs on what release 0.1.0 stored. `fixtures/0.1.0` has its files byte for byte, and
 * a copy of its app's storage. Users have the like, so never edit them. Their keys were made for
 * this test alone.
 */

import { spawn } from "node:child_process";
import { X509Certificate, createHash } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { connect } from "node:tls";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { restoreStorage } from "./fixtures/browser-storage.js";
import {
  BINARIES,
  PHONE,
  freePort,
  launchChromium,
  openDevice,
  prepareMachine,
  scratch,
  startRelay,
  until,
} from "./harness/index.js";
import { PUSH_ENV, startPushService } from "./harness/push.js";
import { redirectSubscriptions } from "./harness/subscribed-phone.js";

const FIXTURES = join(import.meta.dirname, "fixtures/0.1.0");
const MACHINE = "0202eb55e74f4c7dc9abf0d150c9b20e";
const [LAPTOP, SESSION] = ["9bac47e6fb6d2704", "36c323c002a5"];

const fixture = (name) => fs.readFileSync(join(FIXTURES, name), "utf8");
const joinLink = JSON.parse(fixture("daemon/settings.json")).relay;
const subscription = JSON.parse(fixture("daemon/push.json")).devices[LAPTOP];

let relay, service, mailbox, machine;

beforeAll(async () => {
  relay = await startRelay();
  service = await startPushService(relay);
  mailbox = Object.assign(service.mailbox(subscription.vapidPublic), { auth: subscription.auth });
  mailbox.privateKey.setPrivateKey(fixture("browser-push-key.txt").trim(), "base64url");

  machine = prepareMachine(relay, { env: PUSH_ENV });
  fs.cpSync(join(FIXTURES, "daemon"), machine.env.TRANSOM_HOME, { recursive: true });
  // The files name the ports of the run that wrote them. Nothing may be sent to those.
  const replace = (name, old, fresh) =>
    fs.writeFileSync(
      join(machine.env.TRANSOM_HOME, name),
      fixture(`daemon/${name}`).replace(old, fresh),
    );
  replace("settings.json", joinLink, relay.joinLink);
  replace("push.json", subscription.endpoint, mailbox.endpoint);
  for (const name of ["desk", "lost"]) {
    replace(`machines/${name}.json`, new URL(joinLink).origin, relay.url);
  }
  await machine.up();
});

afterAll(async () => {
  service?.close();
  await machine?.dispose();
  await relay?.dispose();
});

test("the machine keeps its id and its relay, a device its access, and a revoked one none", async () => {
  expect(await machine.json("status")).toMatchObject({
    machineId: MACHINE,
    relay: relay.url,
  });
  expect(await machine.json("-m", "desk", "devices")).toMatchObject([
    { id: LAPTOP, label: "Laptop", pairedAt: 1798237072 },
    { label: "Phone" },
  ]);
  await expect(machine.json("-m", "lost", "ls")).rejects.toThrow("revoked");
});

test("an exited session keeps its status, its notice, its screen and its history", async () => {
  expect((await machine.json("ls")).find(({ id }) => id === SESSION)).toMatchObject({
    name: "build",
    title: "make",
    cwd: "/usr",
    pinned: true,
    muted: true,
    activity: "waiting",
    notice: "Tests failed",
    exit: { code: 3, reason: "exited" },
  });
  expect(await machine.transom("peek", "build")).toMatch(/^19\n.*\n40\nbuilt$/s);
  const wire = machine.wire();
  onTestFinished(wire.close);
  await wire.ask({ type: "attach", id: SESSION, history: 100 });
  const snapshot = () => wire.received.map(({ data = "" }) => atob(data)).join("");
  await expect.poll(snapshot).toContain(Array.from({ length: 40 }, (_, n) => n + 1).join("\r\n"));
});

test("a push goes to the stored subscription, with its keys", async () => {
  await machine.run(String.raw`printf '\e]9;Deployed\a'; cat`);
  await expect.poll(mailbox.delivered).toMatchObject([{ body: "Deployed" }]);
});

test("a file in the inbox is kept", async () => {
  const inbox = join(machine.env.TRANSOM_HOME, "inbox");
  expect(await machine.transom("cat", join(inbox, "notes.txt"))).toBe("from the phone");
});

test("a pairing that was announced on a terminal isn't announced again", async () => {
  // A session's output goes to a terminal, and only there does a command announce anything.
  const listed = async () => {
    const id = await machine.run(`'${BINARIES}/transom' ls; echo end; cat`);
    const screen = () => machine.transom("peek", id);
    await expect.poll(screen).toMatch(/end$/);
    return screen();
  };
  expect(await listed()).not.toContain("was paired");
  fs.rmSync(join(machine.env.TRANSOM_HOME, "announced.json"));
  expect(await listed()).toContain("“Laptop” was paired");
});

test("a browser keeps its pairing, settings, draft, sent messages and push key", async () => {
  // A draft belongs to a running session, and a fixture can't hold one of those.
  const id = await machine.run("echo ready; cat");
  const stored = JSON.parse(fixture("browser.json").replace(/\.draft\.\w+/, `.draft.${id}`));
  const browser = await launchChromium(relay);
  onTestFinished(() => browser.close());
  const options = { ...PHONE, serviceWorkers: "allow", permissions: ["notifications"] };
  const phone = await openDevice(browser, relay, options);
  const { page } = phone;
  await redirectSubscriptions(page.context(), service, phone);
  await page.goto("/font-licenses.txt");
  await page.evaluate(restoreStorage, stored);

  await phone.open({ id: MACHINE }, id, "ready");
  expect(await page.getByRole("textbox", { name: "Message" }).inputValue()).toBe("not yet sent");
  await phone.send("sent after");
  await phone.press("Sent messages");
  await page.getByRole("button", { name: "sent before" }).waitFor();

  await page.goto("/#/");
  await phone.press("New session");
  expect(await page.getByRole("textbox", { name: "Directory" }).inputValue()).toBe("/var");
  await page.getByRole("group", { name: "Recent commands" }).getByText("echo ready; cat").waitFor();

  await page.goto("/#/settings");
  expect(await page.getByLabel("Text size", { exact: true }).textContent()).toBe("14");
  expect(await page.getByLabel("Show typing early").isChecked()).toBe(false);
  const { vapidPublic } = JSON.parse(stored.localStorage["transom.1.vapid"]);
  await expect.poll(() => phone.subscription?.vapidPublic).toBe(vapidPublic);
  expect(phone.errors).toEqual([]);
});

test.runIf(process.platform === "linux")("the service's unit is known as our own", async () => {
  const folder = scratch();
  fs.writeFileSync(join(folder, "systemctl"), "#!/bin/sh\n", { mode: 0o755 });
  const computer = prepareMachine(relay, { env: { PATH: folder } });
  onTestFinished(() => computer.dispose().finally(() => fs.rmSync(folder, { recursive: true })));
  const unit = computer.write(".config/systemd/user/transom.service", fixture("transom.service"));
  await computer.transom("service", "uninstall");
  expect(fs.existsSync(unit)).toBe(false);
});

test("the relay serves its cached certificate, and asks for no other", async () => {
  const cacheName = (authority) =>
    `127.0.0.1-${createHash("sha256").update(authority).digest("hex").slice(0, 8)}.json`;
  const cached = fixture(`relay/${cacheName("https://127.0.0.1:14000/dir")}`);
  const authority = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(authority, "listening");
  const directory = `https://127.0.0.1:${authority.address().port}/dir`;
  const [cache, port] = [scratch(), await freePort()];
  fs.writeFileSync(join(cache, cacheName(directory)), cached);

  const flags = `--url https://127.0.0.1 --listen 127.0.0.1:${port} --acme-directory ${directory}`;
  const child = spawn(join(BINARIES, "transom-relay"), ["serve", ...flags.split(" ")], {
    env: { TRANSOM_RELAY_SECRET: "a secret that only tests use", TRANSOM_RELAY_ACME_CACHE: cache },
  });
  const closed = once(child, "close");
  onTestFinished(() => {
    child.kill();
    authority.close();
    fs.rmSync(cache, { recursive: true });
  });
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  await until(() => log.includes("listening") || child.exitCode !== null, "the relay");
  expect(log).toContain("listening");

  const socket = connect({ host: "127.0.0.1", port, rejectUnauthorized: false });
  await once(socket, "secureConnect");
  const served = socket.getPeerX509Certificate().fingerprint256;
  socket.destroy();
  expect(served).toBe(new X509Certificate(JSON.parse(cached).issued.chain).fingerprint256);
  child.kill();
  await closed;
  expect(log).not.toContain("asking for a certificate");
});
