/** A paired device without a browser: `transom -m`, with a push subscription. */

import { randomUUID } from "node:crypto";
import { newVapid } from "./push.js";

export async function startSubscriber(machine, service) {
  const name = randomUUID();
  await machine.transom("connect", await machine.pairingLink(), "--as", name);
  const { ask, close } = machine.wire("-m", name);

  const vapid = await newVapid();
  const mailbox = service.mailbox(vapid.vapidPublic);
  const { endpoint, p256dh, auth } = mailbox;
  const subscription = { type: "pushSubscribe", endpoint, p256dh, auth, ...vapid };
  const subscribed = await ask(subscription);
  const deviceId = (await machine.json("devices")).at(-1).id;
  return { ask, mailbox, subscription, subscribed, deviceId, close };
}
