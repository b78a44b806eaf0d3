/** Sending a file from the phone to the computer. */

import { randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, readdirSync, rmSync, truncateSync, writeFileSync } from "node:fs";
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
