import { createHash } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { encode } from "uqr";
import { afterAll, expect, test } from "vitest";
import { formatLink } from "../../src/protocol/link";
import { DESKTOP, PHONE, scratch, until, useWorld } from "./harness/index.js";
import { decode } from "./harness/qr.js";

/** Playwright's own fetches, in a route, don't share Chromium's trust in the test certificate. */
const ROUTED = { ...PHONE, ignoreHTTPSErrors: true };
const directory = scratch();
const film = join(directory, "camera.y4m");
const world = useWorld({
  gated: true,
  chromiumArgs: [
    "--use-fake-device-for-media-stream",
    `--use-file-for-fake-video-capture=${film}`,
    "--host-resolver-rules=MAP plain.test 127.0.0.1",
  ],
});
afterAll(() => rmSync(directory, { recursive: true }));

/** A camera's picture in pixels, how many of them a module spans, and the least tilt in degrees. */
const SMALL_PICTURE = { width: 640, height: 480, scale: 5, tilt: 20 };

/**
 * One grey frame of video with a QR code of `text` in it, or a dark one without. The code is seen
 * from `degrees` below, since nobody holds a phone square to a screen.
 */
function frameOf(text, degrees, { width, height, scale }) {
  const [tilt, focalLength] = [(degrees * Math.PI) / 180, 1.25 * height];
  const modules = text ? encode(text, { border: 4 }).data : [];
  const frame = Buffer.alloc(width * height * 1.5, 128);
  for (let y = 0; y < height; y++) {
    const nearness = Math.cos(tilt) + ((y - height / 2) * Math.sin(tilt)) / focalLength;
    const moduleAt = (offset) => Math.floor(offset / nearness / scale + modules.length / 2);
    for (let x = 0; x < width; x++) {
      const dark = modules[moduleAt(y - height / 2)]?.[moduleAt((x - width / 2) * Math.cos(tilt))];
      frame[y * width + x] = dark === false ? 210 : 40;
    }
  }
  return Buffer.concat([Buffer.from("FRAME\n"), frame]);
}

/** Makes the camera show a code of each text in turn, for a second each, in an unsteady hand. */
function showCamera(texts, picture = SMALL_PICTURE) {
  const header = Buffer.from(`YUV4MPEG2 W${picture.width} H${picture.height} F10:1 Ip C420jpeg\n`);
  const frames = texts.flatMap((text) =>
    Array.from({ length: 10 }, (_, n) => frameOf(text, picture.tilt + n, picture)),
  );
  writeFileSync(film, Buffer.concat([header, ...frames]));
}

test("the app's own scanner pairs", async () => {
  showCamera([await world.machine.pairingLink()]);
  const phone = await world.device({ ...PHONE, permissions: ["camera"] });
  await phone.page.goto("/");
  await phone.press("Scan the code");
  await phone.press("Pair");
  await phone.sees("No sessions yet");
});

test("the scanner reads the fine code of 16 machines, if it is held square", async () => {
  const bytes = (seed) => createHash("sha256").update(seed).digest();
  const parts = Array.from({ length: 16 }, (_, n) => ({
    origin: world.relay.url,
    machineId: bytes(`id ${n}`).toString("hex", 0, 16),
    daemonKey: bytes(`key ${n}`),
    secret: bytes(`secret ${n}`),
  }));
  const link = await formatLink("https://you.example.net/transom/", parts);
  showCamera([link], { width: 1920, height: 1080, scale: 5, tilt: 0 });
  const phone = await world.device({ ...PHONE, permissions: ["camera"] });
  await phone.page.goto("/");
  await phone.press("Scan the code");
  await phone.sees("Pair with 16 machines");
});

test("the scanner opens from the app's cache, and keeps looking while it sees no code", async () => {
  showCamera([undefined, await world.machine.pairingLink()]);
  const phone = await world.device({ ...PHONE, permissions: ["camera"], serviceWorkers: "allow" });
  await phone.page.goto("/");
  await until(() => phone.page.evaluate(() => !!navigator.serviceWorker.controller));
  await phone.devtools("Network.clearBrowserCache");
  world.relay.gate.shut();
  await phone.press("Scan the code");
  await phone.page.getByRole("button", { name: "Pair", exact: true }).waitFor();
});

test("a pasted link pairs though it is wrapped, and a bad one says what is wrong", async () => {
  const link = await world.machine.pairingLink();
  const phone = await world.device(ROUTED);
  const paste = async (text) => {
    await phone.page.getByLabel("Pairing link").fill(text);
    await phone.press("Continue");
  };
  await phone.page.goto("/");
  await paste(link.slice(0, -9));
  await phone.sees("cut short");
  await paste(link.replace(world.relay.url, "http://elsewhere.test"));
  await phone.sees("not a plain https address");
  await paste(` ${link.slice(0, 80)}  ${link.slice(80)} `);

  await phone.page.route(
    "**/api/pair/*",
    async (route) => {
      await route.fetch();
      await route.abort();
    },
    { times: 1 },
  );
  await phone.press("Pair");
  await phone.sees("can't be reached");
  await phone.press("Pair");
  await phone.sees("No sessions yet");

  const late = await world.device();
  await late.page.goto(link);
  await late.press("Pair");
  await late.sees("expired or has been used");
});

test("a browser that won't store keys says so, and spends no link", async () => {
  const link = await world.machine.pairingLink();
  const locked = await world.device();
  await locked.page.addInitScript(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("not cloned", "DataCloneError");
    };
  });
  await locked.page.goto(link);
  await locked.press("Pair");
  await locked.sees("Lockdown Mode");
  await (await world.device()).pair({ pairingLink: () => link });
});

test("over plain HTTP the page says what to do", async () => {
  const phone = await world.device(ROUTED);
  const { page } = phone;
  await page.route("http://plain.test/**", async (route) => {
    const url = route.request().url().replace("http://plain.test", world.relay.url);
    await route.fulfill({ response: await route.fetch({ url }) });
  });
  await page.goto("http://plain.test/");
  await phone.sees("Transom needs HTTPS");
  expect(await page.evaluate(() => crypto.subtle)).toBeUndefined();
});

test("one device pairs another, renames it, revokes it, and forgets the machine", async () => {
  const machine = await world.anotherMachine();
  const labels = async () => (await machine.json("devices")).map(({ label }) => label);
  const desktop = await (await world.device({ ...DESKTOP, colorScheme: "dark" })).pair(machine);
  const { page } = desktop;
  await desktop.press("Settings");
  await desktop.press("Pair another device");
  const link = await decode(PNG.sync.read(await page.getByLabel("Pairing code").screenshot()));
  const phone = await world.device();
  await Promise.all([
    desktop.sees("“Android phone” is now paired"),
    phone.pair({ pairingLink: () => link }),
  ]);

  await page.getByRole("button", { name: /^Android phone.* by Chrome/ }).click();
  await desktop.press("Rename");
  await page.getByLabel("Name", { exact: true }).fill("<b>Work</b>");
  await desktop.press("Save");
  await page.getByRole("button", { name: "<b>Work</b>" }).click();
  await desktop.press("Revoke");
  await desktop.press("Revoke");
  await phone.sees("Access revoked");

  await desktop.press("Forget this machine");
  await desktop.press("Forget");
  await desktop.sees("Scan the code");
  expect(await labels()).toEqual([]);
  expect(await page.evaluate(() => Object.keys(localStorage).join())).not.toContain(machine.id);

  await phone.pair(machine);
  expect(await labels()).toEqual(["Android phone"]);
});

test("a device that was paired while the app was closed is announced at its next start", async () => {
  const machine = await world.anotherMachine();
  const desktop = await (await world.device(DESKTOP)).pair(machine);
  await desktop.press("Settings");
  await desktop.sees("This device");
  await desktop.page.goto("about:blank");
  await (await world.device()).pair(machine);
  await desktop.page.goto("/");
  await desktop.sees("“Android phone” is now paired");
});
