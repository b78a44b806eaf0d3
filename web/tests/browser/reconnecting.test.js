import { expect, test } from "vitest";
import { Device, recordKeys, until, useWorld } from "./harness/index.js";

const world = useWorld({ gated: true });
const box = ({ page }) => page.getByRole("textbox", { name: "Message" });

test("after airplane mode it is back on the same screen, with the draft and nothing repeated", async () => {
  const { machine, relay } = world;
  const phone = await world.paired();
  const script = "echo before; until [ -e landed ]; do sleep 0.05; done; echo meanwhile; cat";
  await phone.open(machine, await machine.run(script), "before");
  await box(phone).fill("half a thought");

  await phone.page.context().setOffline(true);
  relay.gate.shut();
  await phone.sees("You are offline");
  machine.write("landed", "");
  await phone.press("Esc");
  await phone.sees("those keys were not sent");

  await phone.page.context().setOffline(false);
  await phone.sees("Relay unreachable");
  relay.gate.open();
  await phone.shows("meanwhile");
  expect((await phone.rows()).filter(Boolean)).toEqual(["before", "meanwhile"]);
  await phone.page.reload();
  expect(await box(phone).inputValue()).toBe("half a thought");
});

test("a message whose confirmation is lost is applied once", async () => {
  const phone = await world.paired();
  const received = await recordKeys(world.machine, phone, "", { echo: true });
  world.relay.gate.deaden({ up: false });
  await phone.send("only once");
  await phone.send("next");
  await received("only once\rnext\r");
});

test("a message written without a connection waits for one, unless it is cancelled", async () => {
  const phone = await world.paired();
  const received = await recordKeys(world.machine, phone, "", { echo: true });
  world.relay.gate.shut();
  await phone.sees("Relay unreachable");
  await box(phone).fill("never mind");
  await phone.press("Send");
  await phone.press("Cancel");
  await box(phone).fill("later");
  await phone.press("Send");
  await phone.sees("Will be sent");
  world.relay.gate.open();
  await received("later\r");
});

test("back from the background, a dead socket is replaced; two tabs both work", async () => {
  const phone = await world.paired();
  const id = await phone.newShell();
  const tab = new Device(await phone.page.context().newPage(), true);
  await tab.open(world.machine, id, "$");
  await phone.setHidden(true);
  await tab.send("echo tab-$((1 + 1))");
  await tab.shows("tab-2");
  world.relay.gate.deaden();
  await phone.setHidden(false);
  await phone.shows("tab-2");
  await phone.send("echo back-$((1 + 2))");
  await tab.setHidden(false);
  await tab.shows("back-3");
});

test("it outlasts a restart of the relay and of the daemon", async () => {
  const { machine, relay } = world;
  const phone = await world.paired();
  await phone.newShell();
  await phone.send("kept=$((6 * 7))");
  await relay.stop();
  await phone.sees("Relay unreachable");
  await machine.transom("down");
  await relay.start();
  await phone.sees("Machine offline");
  await machine.up();
  await phone.send("echo kept-$kept");
  await phone.shows("kept-42");
});

test("Ctrl+C ends a flood, and its history is whole afterwards", async () => {
  const phone = await world.paired();
  await phone.newShell();
  // By default the kernel drops waiting output at Ctrl+C, and echoes it in the midst of the rest.
  await phone.send("stty noflsh -echoctl; seq 1000000000");
  await phone.shows(/^\d{6}/m);
  await phone.press("Ctrl+C");
  await phone.shows(/\$$/m);
  const last = Number((await phone.rows())[0]);
  const numbers = await until(async () => {
    await phone.stroke(
      [100, 400, 700].map((y) => ({ x: 200, y })),
      { stepMs: 30 },
    );
    const rows = (await phone.rows()).map(Number);
    return rows[0] < last - 400 && rows;
  });
  expect(numbers).toEqual(numbers.map((_, index) => numbers[0] + index));
});

test("a file that covers the session says when the connection is down", async () => {
  const phone = await world.paired();
  world.machine.write("notes.txt", "Some notes");
  await phone.open(world.machine, await world.machine.run("echo notes.txt; cat"), "notes.txt");
  await phone.tapText("notes.txt");
  await phone.sees("Some notes");
  const status = phone.page.locator(".reader").getByText("Relay unreachable");
  world.relay.gate.shut();
  await status.waitFor();
  world.relay.gate.open();
  await status.waitFor({ state: "detached" });
});
