/** What the app says and keeps as devices are paired, revoked and forgotten. */

import { mkdirSync, renameSync, rmdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DESKTOP, PHONE, until, useWorld } from "./harness/index.js";

const world = useWorld({ gated: true });
const labelsOn = async (machine) => (await machine.json("devices")).map(({ label }) => label);
const codeOn = ({ page }) => page.getByLabel("Pairing code");

/** No file can replace a directory, so the daemon can't store its devices until this is undone. */
function blockDeviceList(machine) {
  const path = join(machine.env.TRANSOM_HOME, "devices.json");
  renameSync(path, `${path}.aside`);
  mkdirSync(path);
  return () => {
    rmdirSync(path);
    renameSync(`${path}.aside`, path);
  };
}

test("a new device's warning outlasts a toast, a reload and the device, until it is acknowledged", async () => {
  const machine = await world.anotherMachine();
  const desktop = await (await world.device(DESKTOP)).pair(machine);
  await desktop.press("Settings");
  await desktop.sees("This device");
  await (await world.device()).pair(machine);
  const warning = desktop.page.getByText(/“Android phone” .* paired with/);
  await warning.waitFor();

  await desktop.page.reload();
  await desktop.sees("This device");
  expect(await warning.count()).toBe(1);
  await desktop.open(
    machine,
    await machine.run("echo ready; read; printf '\\e]52;c;aGk=\\a'; read"),
    "ready",
  );
  await desktop.send("go");
  await desktop.sees("The program offers");
  expect(await warning.count()).toBe(1);

  await machine.transom("revoke", (await machine.json("devices")).at(-1).id);
  await desktop.page.reload();
  await desktop.sees("“Android phone” was paired with");
  await desktop.press("OK");
  await desktop.press("Settings");
  await desktop.page.reload();
  await desktop.sees("This device");
  expect(await warning.count()).toBe(0);
});

test("pairing again, before reconnecting or after a lost answer, leaves one device", async () => {
  const machine = await world.anotherMachine();
  const phone = await (await world.device({ ...PHONE, ignoreHTTPSErrors: true })).pair(machine);
  const { page } = phone;
  await page.addInitScript(() => {
    delete window.WebTransport;
    if (location.pathname === "/pair")
      window.WebSocket = class {
        close() {}
      };
  });
  const pairAs = async (label) => {
    await page.goto("about:blank");
    await page.goto(await machine.pairingLink());
    await page.getByLabel("Name of this device").fill(label);
    await phone.press("Pair");
  };
  await page.route("**/api/pair/*", (route) => route.fetch().then(() => route.abort()), {
    times: 1,
  });
  await pairAs("Unanswered");
  await phone.sees("can't be reached");
  await pairAs("Latest");
  await page.waitForURL("/#/");
  await page.reload();
  await phone.sees("Connected");
  await expect.poll(() => labelsOn(machine)).toEqual(["Latest"]);
  expect(await page.getByText("paired with").count()).toBe(0);
});

test("a revoked device that sends a message is told so, and keeps only that draft", async () => {
  const { machine } = world;
  const phone = await world.paired();
  await phone.open(machine, await machine.run("echo ready; cat", "marked-name"), "ready");
  await phone.send("marked-message");
  expect(await phone.stored()).toMatch(/marked-name/);
  await machine.transom("revoke", (await machine.json("devices")).at(-1).id);
  await phone.sees("Access revoked");

  await phone.page.getByRole("textbox", { name: "Message" }).fill("unsent words");
  const reasons = () => phone.page.getByText(/was revoked|connection was lost/).allTextContents();
  const before = (await reasons()).length;
  await phone.press("Send");
  const said = await until(async () => {
    const now = await reasons();
    return now.length > before && now;
  }, "a reason");
  expect(said.join()).not.toContain("connection was lost");
  expect(await phone.stored()).toContain("unsent words");
  expect(await phone.stored()).not.toMatch(/marked-/);
});

test("a pairing code goes when its daemon restarts, and when it expires while the phone sleeps", async () => {
  const machine = await world.anotherMachine();
  const phone = await (await world.device()).pair(machine);
  await phone.press("Settings");
  await phone.press("Pair another device");
  await codeOn(phone).waitFor();
  await machine.transom("down");
  await machine.up();
  await phone.sees("the code may no longer work");
  expect(await codeOn(phone).count()).toBe(0);

  await phone.press("Make a new code");
  await codeOn(phone).waitFor();
  await phone.page.evaluate(() => {
    navigator.clipboard.writeText = () => Promise.reject(new DOMException("", "NotAllowedError"));
  });
  await phone.press("Copy the link");
  await phone.sees("did not allow copying");
  await phone.page.evaluate(() => {
    const { now } = Date;
    Date.now = () => now() + 5 * 60_000;
  });
  await phone.sees("The code has expired");
});

test("without a relay, pairing another device and a stopped daemon say what to do", async () => {
  const machine = await world.anotherMachine({ joined: false });
  const desktop = await (await world.device(DESKTOP)).pair(machine);
  await desktop.press("Settings");
  await desktop.press("Pair another device");
  await desktop.page.getByText("transom join").or(codeOn(desktop)).waitFor();
  expect(await codeOn(desktop).count()).toBe(0);
  await desktop.press("Dismiss");
  await machine.transom("down");
  await desktop.sees("Run “transom up” on this computer");
  await desktop.page.context().setOffline(true);
  expect(await desktop.page.getByText(/Relay unreachable|You are offline/).count()).toBe(0);
});

test("a pairing that the daemon can't store names the cause on both devices, and spends no link", async () => {
  const machine = await world.anotherMachine();
  const desktop = await (await world.device(DESKTOP)).pair(machine);
  await desktop.press("Settings");
  await desktop.press("Pair another device");
  await desktop.press("Copy the link");
  await desktop.sees("Copied");
  const phone = await world.device();
  await phone.page.goto(await desktop.clipboard());

  const unblock = blockDeviceList(machine);
  try {
    await phone.press("Pair");
    await phone.sees("devices.json");
    await desktop.sees("devices.json");
  } finally {
    unblock();
  }
  await phone.press("Pair");
  await phone.sees("No sessions yet");
});

test("a revocation that the daemon can't store stays on the screen, and can be tried again", async () => {
  const machine = await world.anotherMachine();
  await machine.transom("connect", await machine.pairingLink(), "--as", "itself");
  const [{ id, label }] = await machine.json("devices");
  const phone = await (await world.device()).pair(machine);
  await phone.press("Settings");
  await phone.page.locator(".devices").getByRole("button", { name: label }).first().tap();
  await phone.press("Revoke");
  const unblock = blockDeviceList(machine);
  // This blocks the empty file that the daemon falls back on.
  symlinkSync("no/such/place", join(machine.env.TRANSOM_HOME, `revoked-${id}`));
  try {
    for (const button of ["Revoke", "Try again"]) {
      await phone.press(button);
      // The notice of the last failure may stay for a frame, but this goes while a try is under way.
      await phone.sees("Stop trying");
      await phone.sees(/is not confirmed.*devices\.json/);
    }
  } finally {
    unblock();
  }
  await phone.press("Try again");
  await expect.poll(() => machine.read("../state/devices.json")).toMatch(/"revokedAt": ?\d/);
  await phone.sees(/is revoked on/);
  await phone.page.getByText("is not confirmed").waitFor({ state: "detached" });
});

test("a double tap on Pair sends one request, and one on Revoke doesn't confirm it", async () => {
  const phone = await world.device();
  let requests = 0;
  phone.page.on("request", (request) => (requests += request.url().includes("/api/pair/")));
  await phone.page.goto((await world.machine.pairingLink()).replace(/.{8}$/, "AAAAAAAA"));
  await phone.doubleTap("Pair");
  await phone.sees("expired or has been used");
  await phone.page.goto("about:blank");
  await phone.pair(world.machine);
  expect(requests).toBe(2);

  await phone.press("Settings");
  await phone.page.getByRole("button", { name: /This device/ }).tap();
  await phone.doubleTap("Revoke");
  await phone.press("Cancel");
  await phone.sees("This device");
});
