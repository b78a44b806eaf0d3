// Times a signal's way to a push service on loopback. See docs/notifications.md.

import { writeFile } from "node:fs/promises";
import { loadavg } from "node:os";
import { join } from "node:path";
import {
  TRANSOM,
  startMachine,
  startRelay,
  until,
} from "../../web/tests/browser/harness/processes.js";
import { PUSH_ENV, startPushService } from "../../web/tests/browser/harness/push.js";
import { startSubscriber } from "../../web/tests/browser/harness/subscriber.js";

/** Fewer than a burst, so that the rate limit plays no part. */
const RUNS = 9;

const relay = await startRelay();
const service = await startPushService(relay);
const machine = await startMachine(relay, { env: PUSH_ENV });

/** From a session being let past a FIFO to `command`, to the request's arrival. */
async function time(command, { mailbox }) {
  const gate = `gate-${performance.now()}`;
  await machine.run(`mkfifo ${gate}; echo 1 > ${gate}.ready; read < ${gate}; ${command}; read`);
  await until(() => machine.read(`${gate}.ready`));
  const before = mailbox.arrivals.length;
  const began = performance.now();
  await writeFile(join(machine.home, gate), "\n");
  return (await until(() => mailbox.arrivals[before])) - began;
}

try {
  const results = {};
  for (const [name, command] of Object.entries({
    "transom notify": () => `${TRANSOM} notify done`,
    "OSC 9": () => String.raw`printf '\e]9;done\a'`,
    "curl, unencrypted": ({ endpoint }) => `curl -s --cacert ${relay.cert} -d done ${endpoint}`,
  })) {
    const phone = await startSubscriber(machine, service);
    const times = [];
    while (times.length < RUNS) times.push(await time(command(phone.mailbox), phone));
    times.sort((a, b) => a - b);
    results[name] = {
      "median ms": Math.round(times[RUNS >> 1]),
      "max ms": Math.round(times.at(-1)),
    };
    await phone.ask({ type: "pushUnsubscribe" });
    phone.close();
    await machine.killSessions();
  }
  console.table(results);
  console.log(`load average ${loadavg()[0]}`);
} finally {
  await machine.dispose();
  await relay.dispose();
  service.close();
}
