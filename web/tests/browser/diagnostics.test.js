import { expect, test } from "vitest";
import { TRANSOM, until, useWorld } from "./harness/index.js";
import { PUSH_ENV, startPushService } from "./harness/push.js";
import { openSubscribedPhone } from "./harness/subscribed-phone.js";

const world = useWorld({ gated: true, env: PUSH_ENV });

test("Diagnostics reports versions, the connection and errors, and no secret or content", async ({
  onTestFinished,
}) => {
  const { machine, relay } = world;
  const service = await startPushService(relay);
  onTestFinished(() => service.close());
  const phone = await openSubscribedPhone(world, service);
  const { page } = phone;
  const fetched = () =>
    page.evaluate(() =>
      performance
        .getEntries()
        .map(({ name }) => name)
        .join(),
    );
  phone.mailbox.answers.push({ status: 403, text: "MARK-refusal" });
  await page.getByRole("button", { name: /Send a test/ }).tap();
  await phone.sees("MARK-refusal");
  await phone.press("Pair another device");
  await page.getByLabel("Pairing code").waitFor();
  await phone.press("Dismiss");

  const script = `mkdir MARK-path; cd MARK-path; echo MARK-text; ${TRANSOM} notify MARK-notice; cat`;
  await phone.open(machine, await machine.run(script, "MARK-name"), "MARK-text");
  await phone.send("MARK-message");
  await page.evaluate(() => {
    setTimeout(() => JSON.parse("MARK-thrown"));
    setTimeout(() => Promise.reject("MARK-rejected"));
  });
  await until(() => phone.errors.length === 2);
  phone.errors.length = 0;
  relay.gate.shut();
  await phone.sees("Relay unreachable");
  relay.gate.delay(30);
  relay.gate.open();

  await page.goto("/#/settings");
  expect(await fetched()).not.toContain("Diagnostics");
  await phone.press("Diagnostics");
  await phone.sees(/\d+ ms/);
  expect(await fetched()).toContain("Diagnostics");
  await phone.press("Copy");
  await phone.sees("Copied");
  const text = await phone.clipboard();
  const release = (await machine.transom("--version")).split(" ")[1];
  expect(text).toContain(`App\n  Release: ${release}\n`);
  expect(text).toContain(`Machine 1\n  State: Connected\n  Release: ${release}\n`);
  for (const expected of [
    /Capabilities: .*notify/,
    /Transport: WebSocket/,
    /Push: yes, permission granted/,
    /Installed: no/,
    /machine 1, connection: relayDown/,
    /request pushTest: \w+/,
    /uncaught: SyntaxError/,
    /unhandled: not an Error/,
  ]) {
    expect(text).toMatch(expected);
  }
  // The gate holds each direction back, so a true measurement can't be much less.
  expect(Number(/Round trip: (\d+) ms/.exec(text)[1])).toBeGreaterThan(50);

  const { endpoint, p256dh, auth, vapidPublic } = phone.mailbox;
  const { vapidPrivate } = await page.evaluate(() => JSON.parse(localStorage["transom.1.vapid"]));
  const [{ id: deviceId }] = await machine.json("devices");
  const keys = [endpoint, p256dh, auth, vapidPublic, vapidPrivate];
  const both = text + (await page.locator(".diagnostics").textContent());
  for (const secret of [
    "MARK",
    "/pair",
    "127.0.0.1",
    machine.id,
    machine.home,
    deviceId,
    ...keys,
  ]) {
    expect(both).not.toContain(secret);
  }

  await page.evaluate(() => {
    navigator.clipboard.writeText = () => Promise.reject(new DOMException("", "NotAllowedError"));
  });
  await phone.press("Copy");
  await phone.sees("did not allow copying");
  expect(await page.getByText("Copied").count()).toBe(0);
});
