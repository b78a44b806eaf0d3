/** With the app on a static host, a relay that is broken into gets nothing. */

import { onTestFinished, test } from "vitest";
import { startFileServer } from "./harness/file-servers.js";
import { withstandHostileRelay } from "./harness/hostile-scenario.js";
import { PHONE, useWorld } from "./harness/index.js";

const world = useWorld();

test("a hostile relay runs no script on the phone, and obtains no channel", async () => {
  const host = await startFileServer("python3");
  onTestFinished(() => host.dispose());
  const device = await world.deviceOn(host, { ...PHONE, serviceWorkers: "allow" });
  const { page } = device;
  const phone = {
    visit: (url) => page.goto(url),
    reload: () => page.reload(),
    evaluate: (run) => page.evaluate(run),
    press: (label) => device.press(label),
    sees: (text) => device.sees(text),
    send: (line) => device.send(line),
  };
  await withstandHostileRelay(phone, { ...world, host });
});
