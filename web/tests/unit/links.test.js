/** Pairing links and relay addresses: the shared vectors, round trips, and damaged or hostile input. */

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { otherAppWarning, readLink, readRelayAddress } from "../../src/client/links";
import { fromHex, toHex } from "../../src/protocol/bytes";
import { formatLink, parseLink } from "../../src/protocol/link";

const vectors = JSON.parse(readFileSync(join(import.meta.dirname, "../../../spec/vectors.json")));
const RUNS = { seed: 17, numRuns: 150 };
const APP = "https://you.example.net/transom/";
const MESSAGES = { damaged: /damaged|twice|more than 16/, newer: /newer/, relay: /names a relay/ };

const partOf = ({ origin, machineId, daemonPublic, secret }) => ({
  origin,
  machineId,
  daemonKey: fromHex(daemonPublic),
  secret: fromHex(secret),
});
const PART = partOf(vectors.pairingLinks[0]);
const linkVia = (origin) => formatLink(APP, [{ ...PART, origin }]);

const bytes = (length) => fc.uint8Array({ minLength: length, maxLength: length });
const parts = fc.uniqueArray(
  fc.record(
    {
      origin: fc.constantFrom("https://a.test", "https://b.test:8443", "http://localhost:7427"),
      machineId: bytes(16).map(toHex),
      daemonKey: bytes(32),
      secret: bytes(32),
    },
    { noNullPrototype: true },
  ),
  { minLength: 1, maxLength: 16, selector: ({ machineId }) => machineId },
);

function runAppAt(url, servedBy = "static") {
  vi.stubGlobal("location", new URL(url));
  vi.stubGlobal("document", { querySelector: () => ({ content: servedBy }) });
}
afterEach(() => vi.unstubAllGlobals());

test.each([
  ...vectors.pairingLinks.map((link) => [link.url, `${link.origin}/pair`, [link]]),
  ...vectors.appLinks.map(({ url, app, machines }) => [url, app, machines]),
])("link %# is written, and is read also as it is pasted", async (url, app, machines) => {
  const link = machines.map(partOf);
  const { origin } = new URL(url);
  expect(await formatLink(app, link)).toBe(url);
  for (const text of [
    url,
    `\ufeff ${url.replace(/.{40}/g, "$&\r\n  ")}\r\n`,
    new URL(`${url.slice(0, -20)}  ${url.slice(-20)}`).href,
    `<${url}>`,
    `"${url}"`,
    url.replace(origin, origin.toUpperCase()),
  ]) {
    expect(await parseLink(text)).toEqual(link);
  }
});

test.each(vectors.badPairingLinks)("link %s is refused with advice", async (url) => {
  await expect(parseLink(url)).rejects.toThrow(/link/);
});

test.each(vectors.badAppLinks)("a link is refused as $cause: $why", async ({ url, cause }) => {
  await expect(parseLink(url)).rejects.toThrow(MESSAGES[cause]);
});

test("any machines on any relays come back from their link", async () => {
  const check = async (link) => {
    expect(await parseLink(await formatLink(APP, link))).toEqual(link);
  };
  await fc.assert(fc.asyncProperty(parts, check), RUNS);
});

test("a link with one bit changed, or cut short anywhere, is damaged", async () => {
  const check = async (link, place, bit) => {
    const [start, body] = (await formatLink(APP, link)).split("#2.");
    const changed = Buffer.from(body, "base64url");
    changed[place % changed.length] ^= 1 << bit;
    for (const rest of [changed.toString("base64url"), body.slice(0, place % body.length)]) {
      await expect(parseLink(`${start}#2.${rest}`)).rejects.toThrow(/damaged/);
    }
  };
  await fc.assert(fc.asyncProperty(parts, fc.nat(), fc.nat(7), check), RUNS);
});

test("any bytes under a right checksum are refused with a sentence", async () => {
  const check = async (body) => {
    const sum = createHash("sha256").update(body).digest().subarray(0, 4);
    const url = `${APP}#2.${Buffer.concat([body, sum]).toString("base64url")}`;
    await expect(parseLink(url)).rejects.toThrow(/^The pairing link/);
  };
  await fc.assert(fc.asyncProperty(fc.uint8Array({ maxLength: 400, size: "max" }), check), RUNS);
});

test.each(["https://a'b.test", "https://*.test", "wss://a.test", "https://a.test:0", "null"])(
  "%s is no relay",
  async (origin) => {
    await expect(parseLink(await linkVia(origin))).rejects.toThrow(MESSAGES.relay);
  },
);

test.each([
  "http://localhost:7427",
  "https://127.8.9.1",
  "https://relay.localhost",
  "https://localhost.",
  "https://0.0.0.0",
  "https://[::1]",
  "https://[::ffff:7f00:1]",
])("only an app on loopback takes a relay at %s", async (origin) => {
  const link = await linkVia(origin);
  runAppAt(APP);
  await expect(readLink(link)).rejects.toThrow("on this device itself");
  await expect(readRelayAddress(origin, PART.machineId)).rejects.toThrow("on this device itself");
  runAppAt("http://127.0.0.1:8000/");
  expect(await readLink(link)).toMatchObject([{ origin }]);
});

test("a newer link names the side that serves the app", async () => {
  runAppAt(APP);
  await expect(readLink(`${APP}#3.AAAA`)).rejects.toThrow("transom export-app");
  runAppAt("https://relay.test/", "relay");
  await expect(readLink(`${APP}#3.AAAA`)).rejects.toThrow("Upgrade the relay at relay.test");
});

test("a link for the other kind of app brings a warning", async () => {
  const forStaticApp = `<${await linkVia("https://relay.test")}>`;
  const forRelaysApp = await formatLink(`${PART.origin}/pair`, [PART]);
  runAppAt(APP);
  expect(otherAppWarning(forStaticApp)).toBeUndefined();
  expect(otherAppWarning(forRelaysApp)).toContain("transom app-url");
  runAppAt("https://another-relay.test/", "relay");
  expect(otherAppWarning(forStaticApp)).toContain("for the app at you.example.net");
  expect(otherAppWarning(forRelaysApp)).toBeUndefined();
});

test("a relay's address is taken as people give it", async () => {
  runAppAt(APP);
  const read = (text) => readRelayAddress(text, PART.machineId);
  for (const text of [
    " New.Test\r\n",
    "HTTPS://new.test:443/",
    "<https://new.test/join#AQID>",
    await linkVia("https://new.test"),
    await formatLink("https://new.test/pair", [{ ...PART, origin: "https://new.test" }]),
  ]) {
    expect(await read(text)).toBe("https://new.test");
  }
  expect(await read("rеlay.test:8443")).toBe("https://xn--rlay-v4d.test:8443");
  for (const text of ["", "http://new.test", "javascript:alert(1)", "good.test@other.test"]) {
    await expect(read(text)).rejects.toThrow("not a relay's address");
  }
  const other = readRelayAddress(await linkVia("https://new.test"), "00".repeat(16));
  await expect(other).rejects.toThrow("another machine");
});
