import { spawn } from "node:child_process";
import { once } from "node:events";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { TRANSOM, until, useWorld } from "./harness/index.js";
import { decode, photograph } from "./harness/qr.js";

const world = useWorld();

test("scan, pair, run a command, read the files that it names, reload, and be revoked", async () => {
  const { machine } = world;
  machine.write("src/main.rs", 'fn main() {\n    println!("over the transom");\n}\n');
  const picture = new PNG({ width: 48, height: 32 });
  picture.data.fill(Buffer.from([200, 40, 90, 255]));
  machine.write("out/chart.png", PNG.sync.write(picture));

  const desk = spawn(TRANSOM, ["pair"], { env: machine.env });
  const deskDone = once(desk, "exit");
  let drawn = "";
  desk.stdout.setEncoding("utf8").on("data", (text) => (drawn += text));
  const link = await until(async () => drawn && decode(await photograph(drawn)), "the QR code");

  const phone = await world.device();
  const { page } = phone;
  await page.goto(link);
  await page.getByLabel("Name of this device").fill("Pixel 9");
  expect(await machine.json("devices")).toEqual([]);
  await phone.press("Pair");
  await phone.sees("No sessions yet");
  expect(await deskDone).toEqual([0, null]);
  const { entries } = await phone.devtools("Page.getNavigationHistory");
  expect(entries.map(({ url }) => url).join()).not.toContain("/pair");

  await phone.newShell();
  await phone.send("ls -1 src/* out/*");
  await phone.tapText("src/main.rs");
  await phone.sees("over the transom");
  await page.goBack();
  await phone.tapText("out/chart.png");
  const shown = async (image) => {
    await image.decode();
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(image, 0, 0);
    return [image.naturalWidth, image.naturalHeight, ...context.getImageData(0, 0, 1, 1).data];
  };
  const image = page.getByRole("img", { name: /chart\.png/ });
  expect(await image.evaluate(shown)).toEqual([48, 32, 200, 40, 90, 255]);
  await page.goBack();

  await page.reload();
  await phone.shows("src/main.rs");
  await phone.send("echo still-$((6 * 7))");
  await phone.shows("still-42");

  const [device] = await machine.json("devices");
  expect(device.label).toBe("Pixel 9");
  await machine.transom("revoke", device.id);
  await phone.sees("Access revoked");
  await page.reload();
  await phone.sees("Access revoked");
});
