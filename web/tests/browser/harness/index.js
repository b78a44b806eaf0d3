/** What every browser test starts from: a relay with TLS, a daemon and Chromium. */

import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { PHONE, launchChromium, openDevice } from "./phone.js";
import { startMachine, startRelay } from "./processes.js";

export * from "./phone.js";
export * from "./processes.js";
export * from "./static-host.js";

/**
 * Call once at the top of a test file. The relay, the machine and the browser last for the file;
 * devices, sessions and further machines last for one test, which fails if a page threw.
 */
export function useWorld({ gated = false, previews = false, chromiumArgs = [], env } = {}) {
  const devices = [];
  const machines = [];
  const world = {
    /** An unpaired device. */
    async device(options) {
      devices.push(await openDevice(world.browser, world.relay, options));
      return devices.at(-1);
    },
    /** An unpaired device whose app comes from `host`, which `startStaticHost` gave. */
    deviceOn: (host, options = PHONE) => world.device({ ...options, baseURL: host.url }),
    paired: async (options) => (await world.device(options)).pair(world.machine),
    async anotherMachine({ joined = true } = {}) {
      machines.push(await startMachine(joined ? world.relay : undefined, { env }));
      return machines.at(-1);
    },
  };

  beforeAll(async () => {
    world.relay = await startRelay({ gated, previews });
    world.machine = await startMachine(world.relay, { env });
    world.browser = await launchChromium(world.relay, chromiumArgs);
  });
  afterEach(async () => {
    const errors = devices.flatMap((device) => device.errors);
    await Promise.all(devices.splice(0).map((device) => device.close()));
    await Promise.all(machines.splice(0).map((machine) => machine.dispose()));
    world.relay.gate?.open();
    await world.machine.killSessions();
    expect(errors).toEqual([]);
  });
  afterAll(async () => {
    await Promise.allSettled([world.browser?.close(), world.machine?.dispose()]);
    await world.relay?.dispose();
  });
  return world;
}

/**
 * Shows a session that sets `modes` and records its input. Returns what waits for more of that.
 * Only with `echo` does it show what it takes, without which a message gets no Enter.
 */
export async function recordKeys(machine, device, modes = "", { echo = false } = {}) {
  const file = `keys-${crypto.randomUUID()}`;
  const record = echo ? `stty opost ocrnl; exec tee ${file}` : `exec cat > ${file}`;
  const id = await machine.run(`stty raw -echo; printf '${modes}ready'; ${record}`);
  await device.open(machine, id, "ready");
  let seen = 0;
  return async (expected) => {
    await expect.poll(() => machine.read(file).slice(seen)).toEqual(expected);
    seen = machine.read(file).length;
  };
}
