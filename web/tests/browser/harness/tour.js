/** A walk through every screen of the app's own, for checks and for screenshots. */

export async function tour(device, machine, look) {
  const { page } = device;
  const dismiss = () => device.press("Dismiss");
  await page.goto("/");
  await device.sees("Scan the code");
  await look("welcome");
  await page.goto(await machine.pairingLink());
  await device.sees("Name of this device");
  await look("pair");
  await device.press("Pair");
  await device.sees("No sessions yet");
  await look("empty");

  const failed = await machine.run("echo 'error: no such target'; exit 2", "build");
  const running = await machine.run("ls --color=always -1 /usr/; cat", "files");
  await device.sees("no such target");
  await look("list");
  await device.press("New session");
  await look("new-session");
  await dismiss();

  await device.open(machine, running, "bin");
  await look("terminal");
  if (device.touch) {
    await device.press("More keys");
    await look("more-keys");
    await device.press("Edit the key bar");
    await device.sees("Add a snippet");
    await look("key-bar-editor");
    await dismiss();
  }
  await device.press("Session menu");
  await look("session-menu");
  await device.press("Find in history");
  await page.getByRole("textbox", { name: "Find in history" }).fill("lib");
  await device.sees(/\d of \d/);
  await look("find");
  await device.open(machine, failed, "no such target");
  await look("exited");

  await page.goto("/#/settings");
  await device.sees("This device");
  await look("settings");
  await device.press("Pair another device");
  await page.getByLabel("Pairing code").waitFor();
  await look("invitation");
  await dismiss();
  await device.press("Diagnostics");
  await device.sees(/\d+ ms/);
  await look("diagnostics");
  await device.press("Back to Settings");
}
