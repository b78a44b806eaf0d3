/** Notifications when a machine is forgotten, a subscription ends, or the browser misbehaves. */

import { afterAll, beforeAll, expect, test } from "vitest";
import { TRANSOM, until, useWorld } from "./harness/index.js";
import { PUSH_ENV, startPushService } from "./harness/push.js";
import { openSubscribedPhone } from "./harness/subscribed-phone.js";

const world = useWorld({ gated: true, env: PUSH_ENV });
let service;
beforeAll(async () => void (service = await startPushService(world.relay)));
afterAll(() => service.close());

const subscribedPhone = (machine) => openSubscribedPhone(world, service, machine);
const toggle = ({ page }) => page.getByLabel("Tell me when a session waits");
const knows = (machine, { endpoint }) => machine.read("../state/push.json").includes(endpoint);

async function forget(phone, section = phone.page) {
  await section.getByRole("button", { name: "Forget this machine" }).tap();
  await phone.press("Forget");
}

test("forgetting the last machine offline leaves nothing, and says that it still lists the device", async () => {
  const { machine, relay } = world;
  const phone = await subscribedPhone();
  await phone.press("All sessions");
  await phone.newShell();
  await phone.page.getByRole("textbox", { name: "Message" }).fill("a draft");
  await phone.page.goto("/#/settings");
  relay.gate.shut();
  await phone.sees("Relay unreachable");
  await forget(phone);
  await phone.sees("Scan the code");

  expect.soft(await phone.stored()).not.toContain(machine.id);
  const push = { machine: machine.id, machineName: "m", session: "1", title: "MARK", body: "MARK" };
  expect.soft(JSON.stringify(await phone.receive(push, Boolean))).not.toContain("MARK");
  const { id } = (await machine.json("devices")).at(-1);
  await phone.sees(`still lists this device. Run “transom revoke ${id}”`);
  await until(() => !phone.isSubscribed());
  await phone.press("Settings");
  expect(await toggle(phone).isChecked()).toBe(false);
  expect(await phone.stored()).not.toContain("vapid");
});

test("a machine that is forgotten while it is down loses the subscription, and the others keep one", async () => {
  const phone = await subscribedPhone();
  const [old, other] = [phone.mailbox, await world.anotherMachine()];
  await phone.pair(other);
  await until(() => knows(other, old));
  await other.transom("down");
  await phone.press("Settings");
  await forget(phone, phone.page.locator(".settings section", { hasText: "Machine offline" }));
  await until(() => phone.mailbox !== old && knows(world.machine, phone.mailbox), "a new endpoint");
  expect(await phone.stored()).not.toContain(other.id);
});

test("a notification stays through a reconnection while its session waits, and then goes", async () => {
  const { machine, relay } = world;
  const phone = await subscribedPhone();
  await phone.press("All sessions");
  await phone.setHidden(true);
  relay.gate.shut();
  await phone.sees("Relay unreachable");
  await machine.run(`${TRANSOM} notify 'Still waiting'; read`);
  await phone.forward("Still waiting");
  await phone.page.evaluate(() => {
    const { close } = Notification.prototype;
    Notification.prototype.close = function () {
      window.closedOne = true;
      close.call(this);
    };
  });

  relay.gate.open();
  await phone.sees("Still waiting");
  await machine.run("read", "later");
  await phone.sees("later");
  expect(await phone.page.evaluate(() => window.closedOne)).toBeUndefined();
  expect(await phone.shown()).toHaveLength(1);
  await machine.killSessions();
  await expect.poll(phone.shown).toEqual([]);
});

test("after a 410, opening Settings subscribes afresh, for every machine", async () => {
  const phone = await subscribedPhone();
  const [old, other] = [phone.mailbox, await world.anotherMachine()];
  await phone.pair(other);
  await until(() => knows(other, old));
  old.answers.push({ status: 410 });
  await world.machine.run(`${TRANSOM} notify 'Lost'; read`);
  await until(
    () => old.requests.some(({ status }) => status === 410) && !knows(world.machine, old),
  );

  await phone.press("Settings");
  await until(() => phone.mailbox !== old, "a new endpoint");
  await until(() => knows(world.machine, phone.mailbox) && knows(other, phone.mailbox));
  expect(await toggle(phone).isChecked()).toBe(true);
});

test("a test that meets a 410 subscribes afresh, or says that notifications are off", async () => {
  const phone = await subscribedPhone();
  const sendTest = () => phone.page.getByRole("button", { name: /Send a test/ }).tap();
  const old = phone.mailbox;
  old.answers.push({ status: 410 });
  await sendTest();
  await until(() => phone.mailbox !== old && phone.mailbox.delivered().length === 1, "a new push");
  await phone.sees("Sent");

  phone.mailbox.answers.push({ status: 410 });
  phone.refusesToSubscribe = true;
  await sendTest();
  await phone.sees(/Notifications are off.*Registration failed/);
  await phone.sees("Notifications have stopped");
  expect(await toggle(phone).isChecked()).toBe(false);

  // OK only dismisses the notice, so they come back with the push service.
  await phone.press("OK");
  phone.refusesToSubscribe = false;
  await phone.setHidden(false);
  await expect.poll(() => toggle(phone).isChecked()).toBe(true);

  phone.mailbox.answers.push({ status: 410 });
  phone.refusesToSubscribe = true;
  await sendTest();
  await phone.press("Stop trying");
  await expect.poll(() => phone.stored()).not.toContain("vapid");
});

test("notifications stay off if their key can't be stored, or the push service never answers", async () => {
  const phone = await subscribedPhone();
  const { page } = phone;
  await toggle(phone).tap();
  await until(() => !phone.isSubscribed());
  await phone.fillStorage();
  await toggle(phone).tap();
  await phone.sees("Notifications stay off");
  await phone.sees("Drafts and settings may not outlast a reload");
  expect([await toggle(phone).isChecked(), phone.isSubscribed()]).toEqual([false, false]);

  await page.clock.install();
  await page.evaluate(() => {
    PushManager.prototype.subscribe = () => new Promise(() => (window.asked = true));
  });
  await toggle(phone).tap();
  await until(() => page.evaluate(() => window.asked));
  await page.clock.fastForward(21_000);
  await phone.sees("push service does not answer");
  expect(await toggle(phone).isChecked()).toBe(false);
});

test("a machine that can't push says why, and one that wasn't told says so", async () => {
  const phone = await subscribedPhone();
  const other = await world.anotherMachine();
  await phone.pair(other);
  await other.transom("down");
  await phone.press("Settings");
  await toggle(phone).tap();
  await until(() => !phone.isSubscribed());
  await toggle(phone).tap();
  await phone.sees("only when this app next connects");

  other.write("../state/push.json", "{ damaged");
  await other.up();
  await phone.sees("push.json");
});

test("a tap whose message or URL never reaches the page still opens its session, once", async () => {
  const { machine } = world;
  const phone = await subscribedPhone();
  const { page } = phone;
  await phone.loseMessages();
  await phone.setHidden(true);
  await machine.run(`echo first here; ${TRANSOM} notify 'First'; read`);
  await phone.forward("First");
  await phone.tap("First");
  await phone.setHidden(false);
  await phone.shows("first here");

  await page.goto("about:blank");
  await machine.run(`echo second here; ${TRANSOM} notify 'Second'; read`);
  await phone.forward("Second");
  await phone.tap("Second");
  await page.goto("/");
  await phone.shows("second here");
  expect(await page.evaluate(() => caches.keys())).toEqual([expect.stringMatching(/^transom-app/)]);

  await page.goto("about:blank");
  await page.goto("/#/settings");
  await phone.sees("This device");
  expect(page.url()).toContain("/#/settings");
});
