/** A paired device without a browser: `transom -m`, with a push subscription. */

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { TRANSOM, until } from "./processes.js";
import { newVapid } from "./push.js";

export async function startSubscriber(machine, service) {
  const name = randomUUID();
  await machine.transom("connect", await machine.pairingLink(), "--as", name);
  const child = spawn(TRANSOM, ["-m", name, "wire"], { env: machine.env });
  const received = [];
  createInterface(child.stdout).on("line", (line) => received.push(JSON.parse(line)));
  const ask = (message) => {
    const reqId = randomUUID();
    child.stdin.write(`${JSON.stringify({ ...message, reqId })}\n`);
    return until(() => received.find((answer) => answer.reqId === reqId), message.type);
  };

  const vapid = await newVapid();
  const mailbox = service.mailbox(vapid.vapidPublic);
  const { endpoint, p256dh, auth } = mailbox;
  const subscription = { type: "pushSubscribe", endpoint, p256dh, auth, ...vapid };
  const subscribed = await ask(subscription);
  const deviceId = (await machine.json("devices")).at(-1).id;
  return { ask, mailbox, subscription, subscribed, deviceId, close: () => child.kill() };
}
