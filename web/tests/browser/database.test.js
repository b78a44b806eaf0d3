/** The app's storage code on Chromium's IndexedDB, with what the first release stored there. */

import { join } from "node:path";
import { build } from "vite";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "./harness/index.js";

const STORAGE = join(import.meta.dirname, "../../src/platform/storage");
const MACHINE = "0123456789abcdef0123456789abcdef";
let browser, script;

beforeAll(async () => {
  const entry = {
    name: "entry",
    resolveId: (id) => (id.endsWith("storage-entry") ? "\0entry" : null),
    load: (id) =>
      id === "\0entry"
        ? ["database", "pairings", "schema"]
            .map((name) => `export * from "${STORAGE}/${name}";`)
            .join("")
        : null,
  };
  const lib = { entry: "storage-entry", formats: ["iife"], name: "storage" };
  const options = { configFile: false, logLevel: "warn", plugins: [entry] };
  const [{ output }] = await build({ ...options, build: { write: false, lib } });
  script = output[0].code;
  browser = await launchChromium({ keyHash: "" });
});
afterAll(() => browser?.close());

/** An empty page in a new profile, with the storage code as `storage`. */
async function newPage() {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.route("**", (route) => route.fulfill({ contentType: "text/html", body: "" }));
  await page.goto("http://localhost/");
  await page.addScriptTag({ content: script });
  return page;
}

/** Runs in the page, and writes version 1 of the database as it was released. Never edit it. */
async function storeVersion1(machineId) {
  const { subtle } = crypto;
  const pair = await subtle.generateKey("X25519", true, ["deriveBits"]);
  const aes = { name: "AES-GCM", length: 256 };
  const wrapper = await subtle.generateKey(aes, false, ["wrapKey", "unwrapKey"]);
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const wrapped = await subtle.wrapKey("jwk", pair.privateKey, wrapper, { name: "AES-GCM", iv });
  const publicKey = new Uint8Array(await subtle.exportKey("raw", pair.publicKey));
  const key = { wrapper, iv, wrapped, publicKey };
  const linkHash = "66687aadf862bd776c8fc18b8e9f8e20089714856ee233b3902a591d0d5f2925";

  const opening = indexedDB.open("transom", 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore("pairings", { keyPath: "machineId" }).put({
      machineId,
      daemonKey: new Uint8Array(32).fill(7),
      deviceId: "00000000000000aa",
      machineName: "desk",
      expiresAt: 2_000_000_000,
      earlierIds: ["00000000000000bb"],
      key,
    });
    opening.result
      .createObjectStore("attempts", { keyPath: "machineId" })
      .put({ machineId, linkHash, earlierIds: [], key });
  };
  await new Promise((resolve) => (opening.onsuccess = resolve));
  opening.result.close();
  return [...publicKey];
}

/** Runs in the page. A public key is worked out from its private key, to show that it is usable. */
async function loadAll(machineId) {
  const publicOf = async ({ privateKey }) => {
    const basePoint = Uint8Array.from({ length: 32 }, (_, index) => (index ? 0 : 9));
    const base = await crypto.subtle.importKey("raw", basePoint, "X25519", true, []);
    const bits = await crypto.subtle.deriveBits({ name: "X25519", public: base }, privateKey, 256);
    return [...new Uint8Array(bits)];
  };
  const { pairings, unreadable } = await window.storage.loadPairings();
  const [{ deviceKey, daemonKey, ...rest }] = pairings;
  // The stored `linkHash` is that of this secret.
  const attempt = await window.storage.keyForPairing({ machineId, secret: new Uint8Array(32) });
  return {
    unreadable,
    pairing: { ...rest, daemonKey: [...daemonKey] },
    keys: [await publicOf(deviceKey), await publicOf(attempt)],
    databases: await indexedDB.databases(),
  };
}

/** Runs in the page, and does what a later release would do to add a store. */
function addMigration() {
  window.storage.MIGRATIONS.push((database) => database.createObjectStore("later").put("kept", 1));
}

test.each([
  ["today's version", false],
  ["a later version", true],
])("a released database opens whole under %s", async (_, later) => {
  const page = await newPage();
  const publicKey = await page.evaluate(storeVersion1, MACHINE);
  if (later) await page.evaluate(addMigration);
  expect(await page.evaluate(loadAll, MACHINE)).toEqual({
    unreadable: [],
    pairing: {
      machineId: MACHINE,
      daemonKey: Array(32).fill(7),
      deviceId: "00000000000000aa",
      machineName: "desk",
      expiresAt: 2_000_000_000,
      earlierIds: ["00000000000000bb"],
    },
    keys: [publicKey, publicKey],
    databases: [{ name: "transom", version: later ? 2 : 1 }],
  });
});

test("a new profile runs every migration", async () => {
  const page = await newPage();
  await page.evaluate(addMigration);
  const counts = await page.evaluate(() =>
    Promise.all(
      ["pairings", "attempts", "later"].map((name) =>
        window.storage.read(name, (store) => store.count()),
      ),
    ),
  );
  expect(counts).toEqual([0, 0, 1]);
});

test("a write that is aborted after its request succeeded is reported, and the next one works", async () => {
  const page = await newPage();
  const outcomes = await page.evaluate(async () => {
    const { change, read } = window.storage;
    const aborted = await change("attempts", async (store) => {
      await store.put({ machineId: "lost" });
      store.transaction.abort();
    }).catch((error) => error.name);
    await change("attempts", (store) => store.put({ machineId: "kept" }));
    return [aborted, await read("attempts", (store) => store.getAllKeys())];
  });
  expect(outcomes).toEqual(["AbortError", ["kept"]]);
});
