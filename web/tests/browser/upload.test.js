/** Sending a file from the phone to the computer. */

import { randomBytes } from "node:crypto";
import {
  linkSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until, useWorld } from "./harness/index.js";

const world = useWorld({ gated: true });
const inbox = (name = "") => join(world.machine.env.TRANSOM_HOME, "inbox", name);

async function phoneInSession(script = "echo ready; exec cat") {
  rmSync(inbox(), { recursive: true, force: true });
  const phone = await world.paired();
  await phone.open(world.machine, await world.machine.run(script), "ready");
  return Object.assign(phone, {
    box: phone.page.getByRole("textbox", { name: "Message" }),
    async pick(way, files) {
      await phone.press("Attach a file");
      const chooser = phone.page.waitForEvent("filechooser");
      await phone.press(way);
      await (await chooser).setFiles(files);
    },
  });
}

const photo = (name, size) => ({ name, mimeType: "image/jpeg", buffer: randomBytes(size) });

test("picked, photographed and pasted files arrive, and their paths join the message", async () => {
  const phone = await phoneInSession();
  const files = [photo("<b>IMG 1.jpg", 1_100_000), photo("empty.txt", 0)];
  await phone.box.fill("Look at");
  await phone.pick("Choose photos or files", files);
  await phone.pick("Take a photo", photo("image.png", 10));
  await phone.box.evaluate((box) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File(["pasted"], "image.png"));
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  });

  const paths = ["b-IMG-1.jpg", "empty.txt", "image.png", "image-2.png"].map((name) => inbox(name));
  // An upload takes delay for a full link, and so crawls on a busy machine.
  await expect
    .poll(() => phone.box.inputValue(), { timeout: 100_000 })
    .toBe(`${paths[0]} ${paths[2]} ${paths[3]} Look at ${paths[1]} `);
  expect(readFileSync(paths[0]).equals(files[0].buffer)).toBe(true);
  expect(readFileSync(paths[3], "utf8")).toBe("pasted");
});

/** Runs in the page: a grainy picture of 2400 by 1800 pixels whose top left corner is red. */
async function drawJpeg() {
  const grain = new ImageData(128, 128);
  crypto.getRandomValues(grain.data);
  const canvas = new OffscreenCanvas(2400, 1800);
  const context = canvas.getContext("2d");
  context.fillStyle = context.createPattern(await createImageBitmap(grain), "repeat");
  context.fillRect(0, 0, 2400, 300);
  context.fillStyle = "red";
  context.fillRect(0, 0, 200, 200);
  const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.95 });
  return new Uint8Array(await jpeg.arrayBuffer()).toBase64();
}

/** Runs in the page: a picture's size, and whether its top right corner is red. */
async function lookAt(base64) {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.fromBase64(base64)]));
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  context.drawImage(bitmap, 50 - bitmap.width, -50);
  return [bitmap.width, bitmap.height, context.getImageData(0, 0, 1, 1).data[0] > 240];
}

test("a photo arrives smaller, upright and without its metadata, until its original is asked for", async () => {
  const phone = await phoneInSession();
  const jpeg = Buffer.from(await phone.page.evaluate(drawJpeg), "base64");
  // EXIF whose one tag asks for a quarter turn clockwise, with a text behind it.
  const exif = "ffe10027457869660000" + "4d4d002a000000080001011200030000000100060000" + "00000000";
  const parts = [jpeg.subarray(0, 2), Buffer.from(exif, "hex"), Buffer.from("Paris")];
  const buffer = Buffer.concat([...parts, jpeg.subarray(2)]);
  const broken = { ...photo("broken.jpg", 0), buffer: Buffer.from(buffer).fill(0xff, 300) };
  await phone.pick("Choose photos or files", [{ ...photo("IMG.JPG", 0), buffer }, broken]);
  const [copy, original, other] = ["IMG-small.jpg", "IMG.JPG", "broken.jpg"].map((it) => inbox(it));
  await expect.poll(() => phone.box.inputValue()).toBe(`${copy} ${other} `);
  expect(await phone.page.evaluate(lookAt, readFileSync(copy, "base64"))).toEqual([
    1500,
    2000,
    true,
  ]);
  expect(readFileSync(copy).includes("Paris")).toBe(false);
  expect(readFileSync(other).equals(broken.buffer)).toBe(true);

  await phone.sees(/^Shrunk from \d+ kB to \d+ kB$/);
  await phone.press("Use original of IMG-small.jpg");
  await expect.poll(() => phone.box.inputValue()).toBe(`${original} ${other} `);
  expect(readFileSync(original).equals(buffer)).toBe(true);
  expect(await phone.page.getByRole("list", { name: "Uploads" }).textContent()).toBe("");
});

test("an upload that loses its connection goes on in the same file", async () => {
  const phone = await phoneInSession();
  const file = photo("clip.mp4", 1_200_000);
  world.relay.gate.delay(100);
  await phone.pick("Choose photos or files", { ...file, mimeType: "video/mp4" });
  await phone.page.waitForFunction(() => document.querySelector(".uploads progress")?.value > 0);
  world.relay.gate.shut();
  world.relay.gate.delay(0);
  const [partial] = readdirSync(inbox());
  expect(partial).toMatch(/^\.partial-/);
  linkSync(inbox(partial), inbox("link"));
  world.relay.gate.open();
  await expect.poll(() => phone.box.inputValue()).toBe(`${inbox("clip.mp4")} `);
  expect(readFileSync(inbox("link")).equals(file.buffer)).toBe(true);
});

test("an upload shows its progress, and a cancel leaves nothing", async () => {
  const phone = await phoneInSession();
  const video = world.machine.write("video.mp4", "");
  truncateSync(video, 250e6);
  await phone.pick("Choose photos or files", video);
  await until(() => phone.page.getByRole("progressbar").evaluate((bar) => bar.value > 0));
  await phone.press("Cancel video.mp4");
  await until(() => readdirSync(inbox()).length === 0);
  expect(await phone.box.inputValue()).toBe("");
});

test("a refusal is shown and can be retried, also across a lost connection", async () => {
  const phone = await phoneInSession();
  mkdirSync(inbox());
  writeFileSync(inbox("hoard"), "");
  truncateSync(inbox("hoard"), 2 ** 30);
  const file = photo("late.jpg", 50_000);
  await phone.pick("Choose photos or files", file);
  await phone.sees("The inbox holds at most 1 GiB");

  rmSync(inbox("hoard"));
  world.relay.gate.deaden();
  await phone.press("Retry");
  world.relay.gate.shut();
  world.relay.gate.open();
  await expect.poll(() => phone.box.inputValue()).toBe(`${inbox("late.jpg")} `);
  expect(readFileSync(inbox("late.jpg")).equals(file.buffer)).toBe(true);
});

test("Send waits for a picture, which is pasted by itself before its caption", async () => {
  const phone = await phoneInSession("stty raw -echo; printf '\\e[?2004hready'; exec tee pastes");
  await phone.box.fill("What is this?");
  world.relay.gate.shut();
  await phone.sees("Relay unreachable");
  await phone.pick("Take a photo", photo("cat.jpg", 50_000));
  await phone.press("Send");
  await phone.sees("Will be sent when the upload is done");
  world.relay.gate.open();
  await expect
    .poll(() => world.machine.read("pastes"))
    .toBe(`\x1b[200~${inbox("cat.jpg")}\x1b[201~\x1b[200~ What is this?\x1b[201~\r`);
});

test("a message doesn't go without a file that failed, or that a reload lost", async () => {
  const phone = await phoneInSession("echo ready; exec cat > lines");
  const huge = world.machine.write("huge.bin", "");
  truncateSync(huge, 300e6);
  const sendOffline = async (file) => {
    world.relay.gate.shut();
    await phone.sees("Relay unreachable");
    await phone.pick("Choose photos or files", file);
    await phone.press("Send");
  };
  await phone.box.fill("Look");
  await sendOffline(huge);
  world.relay.gate.open();
  await phone.sees("Not sent: a file did not arrive");
  await phone.press("Cancel huge.bin");

  await sendOffline(photo("lost.jpg", 10));
  await phone.reloadWith(world.relay.gate);
  await phone.sees(/Not sent.*before lost.jpg had arrived/);
  expect(await phone.box.inputValue()).toBe("Look");
  await phone.send("instead");
  await expect.poll(() => world.machine.read("lines")).toBe("instead\n");
});
