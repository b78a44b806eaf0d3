import { expect, test } from "vitest";
import { useWorld } from "./harness/index.js";

// Chromium takes WebTransport only from a public authority's certificate, unless it is told this.
const world = useWorld({ chromiumArgs: ["--webtransport-developer-mode"] });

/** A device on which one of the two transports never gets an answer. */
async function deviceWithout(transport) {
  const device = await world.device();
  await device.page.addInitScript((name) => {
    globalThis[name] = class {
      ready = new Promise(() => {});
      closed = this.ready;
      datagrams = {};
      close() {}
    };
  }, transport);
  return device.pair(world.machine);
}

test.each(["WebSocket", "WebTransport"])("works when %s gets no answer", async (transport) => {
  const device = await deviceWithout(transport);
  await device.newShell();
  world.machine.write("notes.txt", `first line\n${"more text\n".repeat(100_000)}`);
  await device.send("seq 30000; echo see ./notes.txt");
  await device.shows(/30000\nsee \.\/notes\.txt/);
  await device.tapText("notes.txt");
  await device.sees("first line");
});

test("over WebTransport, a key whose packet is lost arrives in its repeat", async () => {
  const device = await deviceWithout("WebSocket");
  const id = await world.machine.run("stty -icanon; echo ready; head -c1; echo arrived; cat");
  await device.open(world.machine, id, "ready");
  await device.press("Keyboard");
  await device.page.evaluate(() => {
    const { write } = WritableStreamDefaultWriter.prototype;
    // A frame begins with its length, and a datagram with the high half of an offset, which is 0.
    function dropFrames(bytes) {
      const isFrame = new DataView(bytes.buffer).getUint32(0) > 0;
      return isFrame ? Promise.resolve() : write.call(this, bytes);
    }
    addEventListener(
      "keydown",
      () => (WritableStreamDefaultWriter.prototype.write = dropFrames),
      true,
    );
  });
  await device.page.keyboard.press("x");
  await device.shows("xarrived");
});

test("over WebTransport, a machine that goes away is told apart from the relay, and comes back", async () => {
  const device = await deviceWithout("WebSocket");
  await device.newShell();
  await world.machine.transom("down");
  await device.sees("offline");
  await world.machine.transom("up");
  await world.relay.stop();
  await world.relay.start();
  await device.send("echo back$((1 + 1))");
  await device.shows("back2");
});

test("a daemon that is stopped or killed reads as offline on both transports, never the relay", async () => {
  const machines = [await world.anotherMachine(), await world.anotherMachine()];
  const devices = [await deviceWithout("WebSocket"), await deviceWithout("WebTransport")];
  for (const device of devices) for (const machine of machines) await device.pair(machine);
  const labels = ({ page }) => page.locator(".home .status").allTextContents();
  for (const device of devices) {
    await expect.poll(() => labels(device)).toEqual(Array(3).fill("Connected"));
  }

  const [stopped, killed] = await Promise.all(machines.map((it) => it.json("status")));
  process.kill(stopped.pid, "SIGSTOP");
  process.kill(killed.pid, "SIGKILL");
  try {
    await Promise.all(
      devices.map(async (device) => {
        await device.setHidden(false);
        const failures = async () => (await labels(device)).filter((it) => !/Connected|…/.test(it));
        await expect.poll(failures).toHaveLength(2);
        expect(await failures()).toEqual(["Machine offline", "Machine offline"]);
        await device.sees("It may be asleep");
      }),
    );
  } finally {
    process.kill(stopped.pid, "SIGCONT");
  }
});
