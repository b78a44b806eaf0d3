/** One app on a static host, with three machines on two relays. The tests run in order, as one story. */

import { PNG } from "pngjs";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { formatLink, parseLink } from "../../src/protocol/link";
import * as harness from "./harness/index.js";
import { decode } from "./harness/qr.js";

const { PHONE, launchChromium, openDevice, startMachine, startRelay, startStaticHost } = harness;

let host, browser, relayA, relayB, desk, laptop, server, tablet, phone, parts;
/** What the tablet has asked of anyone but the app's host. */
const contacts = [];

const hostOf = (relay) => new URL(relay.url).host;
const labelsOn = async (machine) => (await machine.json("devices")).map(({ label }) => label);
const settingsOf = ({ page }, name) => page.getByRole("region", { name: `Devices of ${name}` });
const noticesOf = ({ page }) => page.locator(".notices p").allTextContents();
const isIn = (device, name, state) =>
  device.page.locator(".settings .machine-heading", { hasText: name }).getByText(state).waitFor();

async function paste(device, link) {
  await device.page.goto("./#/add");
  await device.page.getByLabel("Pairing link").fill(link);
  await device.press("Continue");
}

beforeAll(async () => {
  [host, relayA, relayB] = await Promise.all([startStaticHost(), startRelay(), startRelay()]);
  [desk, laptop, server] = await Promise.all(
    [relayA, relayA, relayB].map((it) => startMachine(it)),
  );
  browser = await launchChromium({ keyHash: `${relayA.keyHash},${relayB.keyHash}` });
  tablet = await openDevice(browser, host, PHONE);
  phone = await openDevice(browser, host, PHONE);
});
afterEach(() => expect([...tablet.errors, ...phone.errors]).toEqual([]));
afterAll(async () => {
  await browser?.close();
  await Promise.allSettled([desk, laptop, server].map((machine) => machine?.dispose()));
  await Promise.all([host, relayA, relayB].map((each) => each?.dispose()));
});

test("a hostile, newer or damaged link is refused whole, and nothing is contacted", async () => {
  const { page } = tablet;
  await desk.transom("app-url", host.url);
  const links = await Promise.all([desk, laptop, server].map((it) => it.pairingLink()));
  parts = (await Promise.all(links.map(parseLink))).flat();
  page.on("request", (request) => request.url().startsWith(host.url) || contacts.push(request));
  page.on("websocket", (socket) => contacts.push(socket));
  const good = await formatLink(host.url, parts);
  const withRelay = (origin) => formatLink(host.url, [parts[0], { ...parts[1], origin }]);
  const flipped = good.at(-60) === "A" ? "B" : "A";
  await page.goto("./#/");
  for (const [link, message] of [
    [await withRelay("javascript:alert(1)"), "not a plain https address"],
    [good.replace("#2.", "#3."), "from a newer Transom. Run “transom export-app”"],
    [await withRelay(`https://relay.test@${hostOf(relayB)}`), "not a plain https address"],
    [good.slice(0, -60) + flipped + good.slice(-59), "cut short or damaged"],
  ]) {
    await page.getByLabel("Pairing link").fill(link);
    await tablet.press("Continue");
    await tablet.sees(message);
  }
  expect(contacts).toEqual([]);
});

// It pairs with the secrets that were in the refused links.
test("a link names its relays before it contacts any, and each machine can be retried", async () => {
  const { page } = tablet;
  await page.getByLabel("Pairing link").fill(await formatLink(host.url, parts));
  await tablet.press("Continue");
  for (const relay of [relayA, relayB]) await tablet.sees(hostOf(relay));
  expect(contacts).toEqual([]);

  // To a page, an answer without the CORS header is a failed request.
  await page.route(`${relayB.url}/healthz`, (route) => route.abort());
  await page.getByLabel("Name of this device").fill("Tablet");
  await tablet.press("Pair");
  await tablet.sees("Paired with 2 of 3 machines");
  await tablet.sees("Upgrade the relay");
  await page.unrouteAll();
  await tablet.press("Try again");
  await page.waitForURL(`${host.url}#/`);
  const pairings = contacts.filter((contact) => contact.url().includes("/api/pair/"));
  expect(pairings).toHaveLength(3);

  // All three have this computer's host name.
  await page.evaluate(
    async (names) => {
      const opening = indexedDB.open("transom");
      await new Promise((resolve) => (opening.onsuccess = resolve));
      const transaction = opening.result.transaction("pairings", "readwrite");
      transaction.objectStore("pairings").openCursor().onsuccess = ({ target: { result } }) => {
        result?.update({ ...result.value, customName: names[result.key] });
        result?.continue();
      };
      await new Promise((resolve) => (transaction.oncomplete = resolve));
    },
    { [desk.id]: "desk", [laptop.id]: "laptop", [server.id]: "server" },
  );
  await page.reload();

  const forged = { ...parts[0], daemonKey: parts[1].daemonKey };
  await paste(tablet, await formatLink(host.url, [forged]));
  await tablet.sees("claims to be desk, but has another key");
  expect(await page.getByRole("button", { name: "Pair", exact: true }).count()).toBe(0);
});

test("one code pairs a phone with every machine in reach, and brings one warning", async () => {
  const { page } = tablet;
  await phone.pair({ pairingLink: async () => host.url + (await inviteToServer()) });
  await server.transom("down");
  await isIn(tablet, "server", "Machine offline");
  await tablet.press("Pair another device");
  await tablet.sees("Left out. It is offline");
  await tablet.sees("full access to desk and laptop");

  await laptop.transom("down");
  await tablet.sees("the code may no longer work");
  await laptop.up();
  await isIn(tablet, "laptop", "Connected");
  await tablet.press("Make a new code");
  await tablet.sees("full access to desk and laptop");
  const link = await decode(PNG.sync.read(await page.screenshot()));
  expect(link).toContain(`${host.url}#2.`);
  const sent = [];
  phone.page.on("request", (it) => sent.push(Buffer.from(it.url()), it.postDataBuffer() ?? []));
  await phone.page.goto(link);
  await phone.press("Pair");
  await phone.page.waitForURL(`${host.url}#/`);
  await expect.poll(() => page.getByText("Paired with “Android phone”").count()).toBe(2);
  const traffic = Buffer.concat(sent.map((bytes) => Buffer.from(bytes)));
  expect(traffic.includes("/api/pair/")).toBe(true);
  for (const secret of (await parseLink(link)).map((part) => Buffer.from(part.secret))) {
    const forms = [secret, secret.toString("hex"), link.slice(-40)];
    expect(forms.filter((form) => traffic.includes(form))).toEqual([]);
  }
  await tablet.press("Dismiss");
  await expect
    .poll(() => noticesOf(tablet))
    .toEqual(["“Android phone” is now paired with desk, laptop and server."]);
  await tablet.press("OK");
  expect(await noticesOf(tablet)).toEqual([]);

  // Only desk's link was meant for a static host, so the others may have passed through a relay's code.
  expect(await settingsOf(tablet, "desk").getByText("exposed").count()).toBe(0);
  expect(await settingsOf(tablet, "laptop").getByText("exposed").count()).toBe(2);

  async function inviteToServer() {
    await page.goto("./#/settings");
    await settingsOf(tablet, "server").getByText("only this machine").tap();
    await tablet.press("Copy the link");
    await tablet.sees("Copied");
    return new URL(await tablet.clipboard()).hash;
  }
});

test("a lost phone is revoked everywhere, and on an offline machine once it is back", async () => {
  const { page } = tablet;
  // As if this browser had never seen the server's list.
  await page.evaluate((id) => localStorage.removeItem(`transom.1.${id}.devices`), server.id);
  await page.reload();
  await isIn(tablet, "laptop", "Connected");
  await settingsOf(tablet, "desk").getByText("Android phone").tap();
  await tablet.press("Revoke");
  await tablet.sees("pending until this app reaches it");
  await tablet.press("Revoke");
  const pending = /revoked on desk and laptop\. Revoking “Android phone” is pending on server/;
  await tablet.sees(pending);
  await phone.sees("Access revoked");
  expect([await labelsOn(desk), await labelsOn(laptop)]).toEqual([["Tablet"], ["Tablet"]]);

  await page.reload();
  await tablet.sees(pending);
  await tablet.press("OK");
  await settingsOf(tablet, "server").getByText("Forget this machine").tap();
  await tablet.sees("is still pending there");
  await tablet.press("Cancel");
  await page.goto("./#/");
  await tablet.sees("Revoking “Android phone” is pending.");

  await server.up();
  await tablet.sees("“Android phone” is revoked on desk, laptop and server.");
  expect(await labelsOn(server)).toEqual(["Tablet"]);
  await tablet.press("OK");
  expect(await tablet.stored()).not.toContain("revocations");
});

test("a phone without an install id is revoked only where the user says that it is the same", async () => {
  const { page } = tablet;
  // Paired through the relay's app, and with no id, like a phone of release 0.1.0.
  const old = await openDevice(browser, relayA, PHONE);
  await old.page.addInitScript(() => {
    const { setItem } = Storage.prototype;
    Storage.prototype.setItem = function (key, value) {
      if (key.endsWith(".installId")) throw new Error("not stored");
      setItem.call(this, key, value);
    };
  });
  await old.page.goto("./#/add");
  await old.page.getByLabel("Pairing link").fill(await desk.pairingLink());
  await old.press("Continue");
  await old.sees(`This link is for the app at ${hostOf(host)}`);
  await desk.transom("app-url", "--reset");
  for (const machine of [desk, laptop, server]) {
    const link = await formatLink(
      `${relayA.url}/pair`,
      await parseLink(await machine.pairingLink()),
    );
    await old.page.goto(link);
    await old.press("Pair");
    await old.page.waitForURL(/#\/$/);
  }
  await old.close();
  await tablet.sees("“Android phone” is now paired with desk, laptop and server.");
  await tablet.press("OK");
  await page.goto("./#/settings");
  await settingsOf(tablet, "desk").getByText("Exposed: paired through a relay's app").tap();
  await tablet.press("Revoke");
  await tablet.sees("no install id to compare");
  await page
    .getByRole("checkbox", { name: /^Revoke “Android phone”/ })
    .first()
    .tap();
  await tablet.press("Revoke");
  await tablet.sees(
    /revoked on desk and laptop\. A device that looks like .* stays paired with server/,
  );
  expect(await labelsOn(laptop)).toEqual(["Tablet"]);
  expect(await labelsOn(server)).toEqual(["Tablet", "Android phone"]);
  await tablet.press("OK");
});

test("machines follow their relay to a new address only once they answer there, in every tab", async () => {
  const { page } = tablet;
  const otherTab = new harness.Device(await page.context().newPage(), true);
  await otherTab.page.goto("./#/settings");
  await page.bringToFront();
  await page.goto("./#/settings");
  await relayA.stop();
  await tablet.sees("If it has moved");
  await settingsOf(tablet, "desk").getByText(hostOf(relayA)).tap();
  await page.getByLabel("New address").fill(hostOf(relayB));
  await tablet.press("Use the new relay");
  await tablet.sees(`desk is not connected to ${hostOf(relayB)}`);

  for (const machine of [desk, laptop]) await machine.transom("join", relayB.joinLink);
  await Promise.all([desk.connected(), laptop.connected()]);
  await tablet.press("Use the new relay");
  await tablet.sees(`Moved desk and laptop to ${hostOf(relayB)}`);
  for (const name of ["desk", "laptop"]) await isIn(otherTab, name, "Connected");
  await otherTab.page.close();

  // A pairing link moves a machine too, and pairs nothing.
  await relayA.start();
  await server.transom("join", relayA.joinLink);
  await server.connected();
  const before = await server.json("devices");
  await tablet.press("Done");
  await paste(tablet, await server.pairingLink());
  await tablet.press("Use the new relay");
  await tablet.sees(`Moved server to ${hostOf(relayA)}`);
  await page.goto("./#/settings");
  await page.reload();
  for (const name of ["desk", "laptop", "server"]) await isIn(tablet, name, "Connected");
  expect((await server.json("devices")).map(({ id }) => id)).toEqual(before.map(({ id }) => id));
});
